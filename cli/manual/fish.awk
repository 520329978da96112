# Writes fish's completion from what help.awk has read.

function quoted(text) { return "'" escaped(text, "['\\\\]", "\\") "'" }

function complete(c, rest) { print "complete -c inlay -n '__inlay_is " path[c] "' " rest }

function arguments(c, i) {
  if (takes[c, i] == "choice") return " -x -a " quoted(choices[c, i])
  if (takes[c, i] == "folder") return " -x -a '(__fish_complete_directories)'"
  return takes[c, i] == "file" ? " -r -F" : takes[c, i] == "text" ? " -x" : ""
}

BEGIN {
  for (c = 0; c < commands; c++) paths = paths " " quoted(path[c])
  print "# Whether the line so far is of this command.\nfunction __inlay_is\n    set -l path inlay"
  print "    for word in (commandline -opc)[2..-1]"
  print "        contains -- \"$path $word\"" paths "; or break"
  print "        set path \"$path $word\"\n    end\n    test \"$path\" = \"$argv\"\nend\n"
  for (c = 0; c < commands; c++) {
    if (c > 0) complete(parent[c], "-f -a " name[c] " -d " quoted(summary[c]))
    for (i = 0; i < options[c]; i++)
      complete(c, "-l " option[c, i] arguments(c, i) " -d " quoted(help[c, i]))
  }
}
