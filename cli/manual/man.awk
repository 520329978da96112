# Writes the man page from what help.awk has read.

function roff(text) {
  gsub(/\\/, "&e", text)
  gsub(/'/, "\\(aq", text)
  gsub(/`/, "\\(ga", text)
  gsub(/\^/, "\\(ha", text)
  text = escaped(text, "-", "\\")
  return text ~ /^[.]/ ? "\\&" text : text
}

function print_entry(term, text) { printf ".TP\n%s\n%s\n", term, roff(text) }

function bold(text) { return "\\fB" roff(text) "\\fR" }

function print_options(c,    i) {
  for (i = 0; i < options[c]; i++) {
    if (c > 0 && option[c, i] == "help") continue
    print_entry(bold("--" option[c, i]) (takes[c, i] ? " \\fI" roff(value[c, i]) "\\fR" : ""),
                help[c, i] ".")
  }
}

function print_children(c,    child) {
  for (child = 1; child < commands; child++)
    if (parent[child] == c) print_entry(bold(name[child]), summary[child] ".")
}

function print_command(c) {
  printf ".SS \"%s\"\n%s", roff(usage[c]), roff(description[c])
  print_children(c)
  print_options(c)
  if (examples[c] != "") printf ".PP\nExamples:\n.PP\n.RS 2\n.EX\n%s.EE\n.RE\n", roff(examples[c])
}

BEGIN {
  invocation("--version") | getline version
  printf ".TH INLAY 1 \"\" \"%s\" \"User Commands\"\n.nh\n.ad l\n", version
  print ".SH NAME\ninlay \\- run, train and compile machine learning models"
  print ".SH SYNOPSIS\n" bold(usage[0])
  printf ".SH DESCRIPTION\n%s", roff(description[0])
  print "Options take " bold("--name value") " or " bold("--name=value") ", before or after the model."
  print "Results go to standard output, and errors and progress to standard error."
  print_children(0)
  print ".SH OPTIONS"
  print_options(0)
  print ".SH COMMANDS"
  for (c = 1; c < commands; c++) print_command(c)
  print ".SH \"EXIT STATUS\"\n0 on success, 1 on failure and 2 on wrong usage."
  print ".SH ENVIRONMENT"
  print_entry(bold("INLAY_TENSORFLOW"), "The default for --tensorflow.")
  print_entry(bold("CC"), "The C compiler that aot_compile_cpu tries first.")
  print_entry(bold("TMPDIR"), "Where temporary files go.")
  print ".SH \"SEE ALSO\"\nThe headers, from\n.I <inlay/inlay.h>\non, are the library's manual."
}
