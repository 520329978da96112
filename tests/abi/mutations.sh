#!/bin/sh
# mutations.sh BUILD: abi.py refuses each kind of break, and accepts each kind of addition.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd) build=$1
here=$(mktemp -d)
trap 'rm -rf "$here"' EXIT

abi() { python3 "$root/tests/abi/abi.py" --include "$here/include" --baseline "$here/baseline" "$@"; }

# edit SED_SCRIPT: starts again from the real headers.
edit() {
  cp -r "$root/include" "$here"
  sed -i "$1" "$here"/include/inlay/*.h
}

# refused LIBRARY MESSAGE...
refused() {
  if abi "$1" 2>"$here/said"; then echo "accepted, but expected: $2" && exit 1; fi
  shift
  for message; do
    grep -F "$message" "$here/said" || { echo "expected: $message" && cat "$here/said" && exit 1; }
  done
}

library=$build/libinlay.so
edit ''
abi --update "$library"

echo '{ local: inlay_session_run; };' >"$here/hide"
cc -shared -Wl,-soname,"$(objdump -p "$library" | sed -n 's/ *SONAME *//p')" -o "$here/hidden.so" \
  -Wl,--version-script="$here/hide",--whole-archive "$build/libinlay.a" -Wl,--no-whole-archive
refused "$here/hidden.so" 'symbol inlay_session_run is gone'

edit 's/int tensor_count, op_count;/int op_count, tensor_count;/
      s/INLAY_IO_ERROR = 2/INLAY_IO_ERROR = 20/
      s/INLAY_ALIGNMENT 64/INLAY_ALIGNMENT 128/
      s/\(inlay_session_input(.*\)int index/\1long index/
      s/void inlay_observer(/int inlay_observer(/
      s/size_t file_bytes;/double file_bytes;/
      s/^} inlay_spec;/int more; &/
      s/^  const char \*signature;/int first; &/'
refused "$library" 'field inlay_subgraph_info.op_count was' 'constant INLAY_IO_ERROR was' \
  'constant INLAY_ALIGNMENT was' 'type inlay_session_input was' 'type inlay_observer was' \
  'field inlay_model_info.file_bytes was' 'field inlay_spec.more is new' \
  'field inlay_session_options.first is new'

edit 's/^} inlay_log_options;/char last; &/'
abi --update "$library"
edit 's/^} inlay_log_options;/char last, in_padding; &/'
refused "$library" 'field inlay_log_options.in_padding is new'

edit 's/^} inlay_log_options;/char last; &/
      s/^} inlay_\(session_options\|plan_info\);/double more; &/
      s/^} inlay_status;/, INLAY_MORE & int inlay_more(void);/
      s/\(inlay_session_input(.*\)int index/\1int position/'
abi "$library" | grep '^4 facts are new'
