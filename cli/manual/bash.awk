# Writes bash's completion from what help.awk has read: a table for the code in completion.bash.

function print_command(c,    child, i, words) {
  for (child = 1; child < commands; child++)
    if (parent[child] == c) words = words " " name[child]
  for (i = 0; i < options[c]; i++) {
    words = words " --" option[c, i]
    if (takes[c, i])
      printf "    '%s --%s') known='%s' ;;\n", path[c], option[c, i],
             takes[c, i] == "choice" ? "choice " choices[c, i] : takes[c, i]
  }
  printf "    '%s') known='%s%s' ;;\n", path[c], has_children[c] ? "group" : "command", words
}

BEGIN {
  print "# Sets `known` to what a command or its option takes, or fails.\n_inlay_look_up() {\n  case $1 in"
  for (c = 0; c < commands; c++) print_command(c)
  print "    *) return 1 ;;\n  esac\n}\n"
  while ((getline line < "completion.bash") > 0) print line
}
