# Writes zsh's completion from what help.awk has read.

function quoted(text) {
  gsub(/'/, "'\"'\"'", text)
  return "'" text "'"
}

function function_of(c,    text) {
  text = "_" path[c]
  gsub(/ /, "_", text)
  return text
}

function action(c, i) {
  if (takes[c, i] == "choice") return "(" choices[c, i] ")"
  if (takes[c, i] == "file" && value[c, i] ~ /=/) return "{compset -P '*='; _files}"
  return takes[c, i] == "file" ? "_files" : takes[c, i] == "folder" ? "_files -/" : " "
}

function specification(c, i,    text) {
  text = (repeats(c, i) ? "*--" : "--") option[c, i] (takes[c, i] ? "=" : "")
  text = text "[" escaped(help[c, i], "[][]", "\\") "]"
  return takes[c, i] ? text ":" escaped(value[c, i], ":", "\\") ":" action(c, i) : text
}

function print_children(c,    child) {
  print "    '1: :->name' '*:: :->rest' && return\n  local -a names=("
  for (child = 1; child < commands; child++)
    if (parent[child] == c) print "    " quoted(name[child] ":" summary[child])
  print "  )\n  case $state in\n    name) _describe command names ;;"
  print "    rest) _call_function - " function_of(c) "_$words[1] ;;\n  esac"
}

function print_command(c,    i) {
  print "\n" function_of(c) "() {\n  local context state state_descr line\n  local -A opt_args"
  if (wraps_a_program(c)) {
    print "  local -i dashes=$words[(i)--]\n  if (( dashes < CURRENT )); then"
    print "    shift dashes words\n    (( CURRENT -= dashes ))\n    _normal\n    return\n  fi"
  }
  print "  _arguments -S \\"
  for (i = 0; i < options[c]; i++) print "    " quoted(specification(c, i)) " \\"
  if (has_children[c]) print_children(c)
  else print "    '*: :_files'"
  print "}"
}

BEGIN {
  print "#compdef inlay"
  for (c = 0; c < commands; c++) print_command(c)
  print "\n_inlay \"$@\""
}
