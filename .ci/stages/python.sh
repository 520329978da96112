# shellcheck shell=bash disable=SC2154

# Outside the checkout, pip installs from git. The wheel that it builds on the way is then installed
# by itself, and takes the tests and the corpus.
stage_python() {
  need git python3-dev ninja-build
  need_python numpy ai-edge-litert==2.4.1 pytest
  make configure BUILD="$work/release" # For the packages that it installs.
  local root=$PWD python=$work/venv/bin/python tools outside commit
  local policy=$root/examples/inlining
  tools=$(realpath "$shared/tools")
  outside=$(mktemp -d)
  local pip=("$python" -m pip --quiet --disable-pip-version-check --cache-dir "$outside/cache")
  (
    trap 'rm -rf "$outside"' EXIT
    # A repository of the files as they are, committed or not.
    export GIT_DIR=$outside/source/.git GIT_WORK_TREE=$root
    mkdir "$outside/source"
    git init --quiet && git add --all
    commit=$(git -c user.name=ci -c user.email=ci commit-tree -m inlay "$(git write-tree)")
    git update-ref HEAD "$commit"
    unset GIT_DIR GIT_WORK_TREE
    cd "$outside" || exit

    # The release build's compiler has this name, and so its objects serve.
    export CC=${CC:-cc} PYTHONDONTWRITEBYTECODE=1
    "$python" -m venv --without-pip fresh
    "${pip[@]}" --python fresh/bin/python install --no-compile "git+file://$PWD/source@$commit"
    fresh/bin/inlay run "$policy.tflite" --inputs "$policy.csv"
    fresh/bin/python -c 'import inlay, sys; print(inlay.Session(sys.argv[1])(9, 2, 5, 1))' \
      "$policy.tflite"

    "${pip[@]}" install --no-deps --target wheel "$(find cache -name 'inlay_ml-*-abi3-*.whl')"
    # Besides its own, it may need only libraries that Python does.
    ldd wheel/inlay/_native.abi3.so wheel/inlay_command/inlay |
      awk '/=>/ && !/inlay_ml.libs|lib(c|m|z|bz2|crypto)[.]so/ { print "not bundled:" $0; bad = 1 }
           END { exit bad }'
    export PYTHONPATH=$PWD/wheel
    "$python" -m pytest --quiet -p no:cacheprovider "$root/tests/python"
    "$python" "$root/tests/python/corpus.py" "$tools" "$tools/../corpus"
  )
}
