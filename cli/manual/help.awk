# Reads what `inlay --help` and each command's help print, which comes from the tables that parse
# the options. The script that follows this one writes it out in some other form:
#
#   cd cli/manual && INLAY=../../build/inlay awk -f help.awk -f man.awk
#
# Command 0 is inlay itself. Command c, below `commands`, has:
#   path[c]      the words that start it, such as "inlay tune search"; name[c] is the last of them
#   parent[c], has_children[c], summary[c], usage[c], description[c], examples[c]
#   option[c, i], for i below options[c], with value[c, i], help[c, i] and takes[c, i]
# `takes` is "" for a flag, or "file", "folder", "text", or "choice" for one of choices[c, i].

function invocation(arguments) { return "$EMULATOR \"$INLAY\" " arguments }

# The words of "sgd, adam (default) or adamw".
function choices_in(text,    usual, words) {
  if (match(text, /[a-z0-9]+ \(default\)/)) usual = substr(text, RSTART, RLENGTH - 10)
  gsub(/ \([^)]*\)/, "", text)
  if (!match(text ",", /[-a-z0-9.]+(, [-a-z0-9.]+)* or [-a-z0-9.]+,/)) return ""
  words = substr(text, RSTART, RLENGTH - 1)
  gsub(/,| or/, "", words)
  return usual == "" || index(" " words " ", " " usual " ") ? words : usual " " words
}

function what_it_takes(c, i,    flag) {
  if (value[c, i] == "") return ""
  if (value[c, i] == "DIR") return "folder"
  if (value[c, i] ~ /FILE|MODEL|LIBRARY|PROGRAM|VALUE|^P$/) return "file"
  if (value[c, i] !~ /NAME|RANGE/) return "text"
  # An option that lists no choices has those of its namesake in an earlier command.
  flag = option[c, i]
  choices[c, i] = choices_in(help[c, i])
  if (choices[c, i] == "") choices[c, i] = known_choices[flag]
  known_choices[flag] = choices[c, i]
  return choices[c, i] == "" ? "text" : "choice"
}

# One space comes before a value, and more before the help of a flag.
function add_option(c, line,    i, word) {
  i = options[c]++
  split(line, word, " ")
  option[c, i] = substr(word[1], 3)
  value[c, i] = line ~ /^  [^ ]+ [^ ]/ ? word[2] : ""
  sub(/^  [^ ]+ [^ ]* +/, "", line)
  help[c, i] = line
  takes[c, i] = what_it_takes(c, i)
}

function add_child(c, line,    child, word) {
  child = commands++
  split(line, word, " ")
  sub(/^  [^ ]+ +/, "", line)
  name[child] = word[1]
  path[child] = path[c] " " word[1]
  summary[child] = line
  parent[child] = c
  has_children[c] = 1
  read_help(child)
}

function read_help(c,    run, line, section) {
  run = invocation(substr(path[c], length("inlay ") + 1) " --help")
  while ((run | getline line) > 0) {
    if (line == "") continue
    if (sub(/^Usage: /, "", line)) usage[c] = line
    else if (line ~ /^[A-Z][a-z]+:$/) section = line
    else if (section == "Options:" && line ~ /^  --/) add_option(c, line)
    else if (section ~ /^(Commands|Steps):/) add_child(c, line)
    else if (section ~ /^Example/) examples[c] = examples[c] substr(line, 3) "\n"
    else description[c] = description[c] line "\n"
  }
  close(run)
  if (usage[c] != "") return
  print "help.awk: `" path[c] " --help` printed no usage" > "/dev/stderr"
  exit 1
}

function repeats(c, i) { return help[c, i] ~ /may be repeated/ }

# Whether what follows `--` is another command line.
function wraps_a_program(c) { return usage[c] ~ / -- / }

# `text` with `prefix` before each character that matches `pattern`.
function escaped(text, pattern, prefix,    done) {
  while (match(text, pattern)) {
    done = done substr(text, 1, RSTART - 1) prefix substr(text, RSTART, 1)
    text = substr(text, RSTART + 1)
  }
  return done text
}

BEGIN {
  commands = 1
  path[0] = "inlay"
  parent[0] = -1
  read_help(0)
}
