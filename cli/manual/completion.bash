# shellcheck shell=bash

_inlay() {
  local path=inlay known word i typed=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  COMPREPLY=()
  for ((i = 1; i < COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if [[ $word == -- ]]; then
      if [[ $path == 'inlay cc' ]] && declare -F _command_offset >/dev/null; then
        _command_offset $((i + 1))
      else
        compopt -o default
      fi
      return
    fi
    [[ $word != -* ]] && _inlay_look_up "$path $word" && path+=" $word"
  done

  # Bash splits --name=value, and NAME=FILE, into three words.
  if [[ $typed == = ]]; then
    typed=
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  _inlay_look_up "$path"
  if [[ $before == --* ]]; then _inlay_look_up "$path $before"; fi
  case $known in
    text) ;;
    folder) compopt -o dirnames ;;
    file) compopt -o default ;;
    *)
      if [[ $known == command* && $typed != -* ]]; then
        compopt -o default
      else
        mapfile -t COMPREPLY < <(compgen -W "${known#* }" -- "$typed")
      fi
      ;;
  esac
}

complete -F _inlay inlay
