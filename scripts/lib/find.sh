# shellcheck shell=bash
# Whether the build would find a toolkit that compiles kernels. The rules are those of
# cuda-sys/build/search.rs and toolkit.rs, and cuda-sys/tests/discovery.rs holds the two together.

any_exists() {
    local path
    for path; do [ -e "$path" ] && return; done
    return 1
}

is_whole_toolkit() {
    local root=$1 base directive name version
    [ -f "$root/bin/nvcc" ] || return
    for base in "$root" "$root"/targets/*; do
        [[ -f $base/include/cuda_runtime.h && -f $base/include/crt/host_config.h ]] || continue
        while read -r directive name version || [ -n "$directive" ]; do
            [ "$directive $name" = '#define CUDART_VERSION' ] && break
        done <"$base/include/cuda_runtime_api.h"
        version=${version%%[!0-9]*}
        [ "${version:-0}" -ge 12000 ] &&
            any_exists "$base"/{lib,lib64,lib/*-linux-gnu}/libcudart{_static.a,.so."${version%???}"} &&
            return
    done
    return 1
}

# Sets `root` to the top folder of the toolkit that is in one of these places.
find_root() {
    local place
    for place; do
        for root in "$place" "$place"/{,lib/python*/site-packages/}nvidia/cu[0-9]*; do
            is_whole_toolkit "$root" && return
        done
    done
    root=
    return 1
}

# The argument is the folder that holds usr and opt, without its last slash. Also sets `root`.
has_toolkit() {
    local named places=() nvcc
    for named in "${CUDA_PATH-}" "${CUDA_HOME-}" "${CUDA_ROOT-}" "${CUDAToolkit_ROOT-}"; do
        [ -n "${named//[[:space:]]/}" ] || continue
        # A named root counts even if it is wrong: the build explains that.
        find_root "$named" || true
        return 0
    done

    if nvcc=$(type -P nvcc); then
        [ ! -L "$nvcc" ] || nvcc=$(readlink -f "$nvcc")
        places+=("${nvcc%/*}/..")
    fi
    places+=(${CONDA_PREFIX:+"$CONDA_PREFIX"} ${VIRTUAL_ENV:+"$VIRTUAL_ENV"})
    find_root "${places[@]}" "$1"/{usr/local/cuda,opt/cuda,usr/local/cuda-[0-9]*,usr}
}
