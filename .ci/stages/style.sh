# shellcheck shell=bash disable=SC2154

need_style_tools() {
  need git clang-format-19 shellcheck
  need_python ruff==0.17.8 mypy==2.5.0 numpy
}

stage_reformat() {
  need_style_tools
  sources '*.[ch]' '*.cpp' | xargs clang-format-19 -i
  scripts py python3 | xargs -r "$work/venv/bin/ruff" format
}

stage_style() {
  need_style_tools
  sources '*.[ch]' '*.cpp' | xargs clang-format-19 --dry-run --Werror
  scripts sh 'sh|bash' | xargs shellcheck
  scripts py python3 | xargs -r "$work/venv/bin/ruff" format --check
  scripts py python3 | xargs -r "$work/venv/bin/ruff" check
  scripts py python3 | sed '/^tests\//d' | xargs -r "$work/venv/bin/mypy"
}
