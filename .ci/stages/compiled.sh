# shellcheck shell=bash disable=SC2154

strict=(-O2 -Wall -Wextra -pedantic -Werror)

# compile_into FOLDER MODEL OPTIONS...
compile_into() { "$work/release/inlay" compile "$2" --name m --main --output "$1" "${@:3}"; }

# Against recorded answers, and then bit for bit against the library built for the same target.
check_on_aarch64() {
  local here=$work/compiled/aarch64 cc=(aarch64-linux-gnu-gcc "${strict[@]}" -static)
  compile_into "$here" "$1" --isa neon
  "${cc[@]}" -c "$here/m.c" -o "$here/m.o"
  "${cc[@]}" "$here/m_main.c" "$here/m.o" -lm -o "$here/check"
  qemu-aarch64 "$here/check"
  "${cc[@]}" -Iinclude -I"$here" tests/compile/programs/same_bits.c "$here/m.o" \
    "$work/neon/libinlay.a" -lm -o "$here/same_bits"
  qemu-aarch64 "$here/same_bits" "$1"
}

# It links with no start-up code and no system calls.
check_on_cortex_m4() {
  local here=$work/compiled/cortex-m4
  compile_into "$here" "$1" --isa portable
  arm-none-eabi-gcc "${strict[@]}" -std=c11 -mcpu=cortex-m4 -mthumb -mfloat-abi=hard \
    -ffreestanding -nostartfiles -Wl,--entry=m_run "$here/m.c" -lm -o "$here/m.elf"
  arm-none-eabi-size "$here/m.elf"
}

# One program, on emulated CPUs with and without AVX2.
check_choice_at_run_time() {
  local here=$work/compiled/choice
  compile_into "$here" examples/inlining.tflite --isa avx512,avx2,portable
  cc "${strict[@]}" "$here/m.c" "$here/m_main.c" -lm -o "$here/check"
  qemu-x86_64 -cpu Nehalem "$here/check" | grep 'avx2: skipped'
  qemu-x86_64 -cpu max,-avx512f "$here/check" | grep 'avx2: ok'
}

stage_compiled() {
  need clang-19 qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-arm-none-eabi \
    libnewlib-arm-none-eabi
  need_python numpy
  make configure-tests all BUILD="$work/release"
  cmake --build "$work/release" --parallel "$jobs" --target compile_{output,same_bits}_test
  for test in output:every_kernel output:symbols output:names same_bits:each same_bits:branches; do
    INLAY_TEST_CC=clang-19 "$work/release/tests/compile/compile_${test%:*}_test" "${test#*:}*"
  done

  local score=("$work/venv/bin/python" "$shared/tools/score" --build "$work/release" --compiled)
  "${score[@]}" "$shared/mlgo/models"
  "${score[@]}" "$shared/corpus/real" --tag bench --tag float --without hybrid --without stateful

  # The stage `neon` has usually built this already.
  cmake -S . -B "$work/neon" -DINLAY_MINIMAL=ON --toolchain cmake/aarch64-linux-gnu.cmake
  cmake --build "$work/neon" --parallel "$jobs" --target inlay_static
  for model in mlgo/models/{inliner_collect,regalloc_evict} corpus/real/tiny_vww_f32; do
    echo "-- $model"
    check_on_aarch64 "$shared/$model/model.tflite"
    check_on_cortex_m4 "$shared/$model/model.tflite"
  done
  [[ $(uname -m) != x86_64 ]] || check_choice_at_run_time

  compile_into "$work/compiled/size" "$shared/mlgo/models/inliner/model.tflite"
  (cd "$work/compiled/size" && cc -O2 -march=native -c m.c && wc -c m.o && (($(wc -c <m.o) <= 80000)))
}
