# shellcheck shell=bash
# Chooses the toolkit to install. docs/toolkits.md has the limits as a table.

refuse() {
    printf 'error: %s\nhelp: %s\n' "$1" "$2" >&2
    exit 1
}

conda_client() {
    type -P micromamba || type -P mamba || type -P conda
}

# The lowest value of a field over all GPUs. Empty if there is no driver or it lacks the field.
lowest_of_gpus() {
    { nvidia-smi "--query-gpu=$1" --format=csv,noheader 2>/dev/null || true; } |
        sed -nE 's/^ *([0-9]+\.[0-9]+).*/\1/p' | sort -n | sed -n 1p
}

# Prints 13, or 12 where the driver or a card is too old for that. The argument is .cuda/.
cuda_major() {
    local driver card too_old=''
    driver=$(lowest_of_gpus driver_version)
    card=$(lowest_of_gpus compute_cap)
    if [ -n "$card" ] && [ "${card/./}" -lt 50 ]; then
        refuse "a GPU has compute capability $card, and CUDA 12, the oldest that compiles kernels here, needs 5.0" \
            "use a newer card; for the bindings alone, set CUDA_PATH=\$(scripts/toolkit 11.8)"
    elif [ -n "$driver" ] && [ "${driver%.*}" -lt 525 ]; then
        refuse "the NVIDIA driver is $driver, and CUDA 12, the oldest that compiles kernels here, needs 525" \
            "update the driver, to 580 or later if the card allows"
    elif [ -n "$card" ] && [ "${card/./}" -lt 75 ]; then
        too_old="a GPU has compute capability $card, and CUDA 13 needs 7.5"
    elif [ -n "$driver" ] && [ "${driver%.*}" -lt 580 ]; then
        too_old="the NVIDIA driver is $driver, and CUDA 13 needs 580"
    fi
    if [ -z "$too_old" ]; then
        echo 13
    elif conda_client >/dev/null || [ -d "$1/12.9" ] || [ -d "$1/12.9-gcc" ]; then
        echo 12
    else
        refuse "$too_old. CUDA 12 would do, but pip has no nvcc for it, and neither conda nor micromamba is on PATH" \
            "install micromamba or conda and run this again, or install CUDA 12 and set CUDA_PATH to it"
    fi
}

# Prints the name, for scripts/toolkit, of a toolkit of this major version that accepts the C++
# compiler and the C library's headers that it sees.
toolkit_for_compiler() {
    local compiler flags facts glibc gcc clang
    read -ra compiler <<<"${CXX:-g++}"
    read -ra flags <<<"${CXXFLAGS-}"
    [ -z "${NVCC_CCBIN-}" ] || compiler=("$NVCC_CCBIN")
    [ ! -d "${compiler[0]}" ] || compiler=("${compiler[0]}/g++")
    facts=$("${compiler[@]}" "${flags[@]}" -E -P -x c++ - <<<$'#include <features.h>\n__GLIBC_MINOR__ __GNUC__ __clang_major__') ||
        refuse "the C++ compiler \`${compiler[*]}\` does not work" "correct CXX, CXXFLAGS or NVCC_CCBIN, or unset them"
    read -r glibc gcc clang <<<"${facts##*$'\n'}"
    glibc=${glibc//[!0-9]/} clang=${clang//[!0-9]/}

    # The newest glibc 2.x, g++ and clang++ of a toolkit.
    fits() { ((${glibc:-0} <= $1 && gcc <= $2 && ${clang:-0} <= $3)); }
    if [ "$1" = 13 ] && fits 41 15 20; then
        echo default
    elif [ "$1" = 13 ] && fits 99 16 22; then
        echo 13.5
    elif [ "$1" = 12 ] && fits 40 14 19; then
        echo 12.9
    elif [ "$1" = 12 ] && [ -z "${CXX-}${NVCC_CCBIN-}" ]; then
        echo 12.9-gcc
    elif [ "$1" = 12 ]; then
        refuse "this GPU needs CUDA 12, which does not accept \`${compiler[*]}\` (version ${clang:-$gcc}, with glibc 2.$glibc)" \
            "unset CXX and NVCC_CCBIN, and this script installs a compiler that it accepts"
    else
        refuse "\`${compiler[*]}\` is version ${clang:-$gcc}, and CUDA 13.5 accepts up to g++ 16 and clang++ 22" \
            "install an older one and name it with CXX, or set CUDA_PATH to a newer toolkit"
    fi
}
