# shellcheck shell=bash
# Sourced by ./run: makes the environments under .env/ and the builds under build/. Needs $root.
: "${root:?}"

export PATH="$root/.env/build/bin:$PATH"
export CCACHE_BASEDIR="$root" CCACHE_COMPILERCHECK=content CCACHE_SLOPPINESS=pch_defines,time_macros
export BALLAST_BIN="$root/build/release/bin"
export PYTHONPATH="$root/build/python:$root/client/python:$root/scripts"
# The last release, 0.1.0. It is named by its commit because a clone may have no tags.
export BALLAST_RELEASE=0d623ce993ba9ec0484c2cc8c3acc49b906619c2
last_release="$root/build/$BALLAST_RELEASE"

toolchain=environment.yml
if [ -n "${BALLAST_CUDA:-}" ]; then
  toolchain=environments/cuda.yml
  # So that it also builds where no GPU can be seen. The kernels are compiled for each generation from Turing on.
  export CONDA_OVERRIDE_CUDA=13.0 CUDAToolkit_ROOT="$root/.env/build"
  export TORCH_CUDA_ARCH_LIST="${TORCH_CUDA_ARCH_LIST:-7.5;8.0;9.0;10.0;12.0+PTX}"
fi

fail() {
  echo "$1" >&2
  exit 1
}

# Several ./run commands may start at once; only one sets up or builds at a time.
lock() {
  mkdir -p "$root/.env"
  exec 9>"$root/.env/lock"
  flock 9
}

# install_packages PREFIX FILE LOG
install_packages() {
  if command -v micromamba >/dev/null; then
    create=(micromamba create --yes)
  elif command -v mamba >/dev/null; then
    create=(mamba env create --yes)
  elif command -v conda >/dev/null; then
    create=(conda env create --yes)
  else
    fail "Install micromamba (or mamba or conda) and put it on the PATH; Ballast's toolchain comes from conda-forge."
  fi
  if ! "${create[@]}" --prefix "$1" --file "$2" >"$3" 2>&1; then
    tail -n 30 "$3" >&2
    fail "The environment could not be installed; the whole log is $3."
  fi
}

# environment NAME FILE: installs FILE's packages as .env/NAME, unless that is up to date.
environment() (
  prefix="$root/.env/$1" file="$root/$2"
  stamp="$(cksum <"$file") $prefix"
  lock
  [ "$(cat "$prefix/.stamp" 2>/dev/null)" != "$stamp" ] || return 0
  echo "Installing $2 into .env/$1 ..." >&2
  rm -rf "$prefix"
  [ "$1" != build ] || rm -rf "$root/build"
  install_packages "$prefix" "$file" "$prefix.log"
  # conda's GCC writes its own prefix into its specs without escaping spaces.
  for specs in "$prefix"/lib/gcc/*/*/*specs; do
    [ -f "$specs" ] && [[ $prefix == *" "* ]] || continue
    text=$(cat "$specs" && echo .)
    text=${text//"$prefix"/"${prefix// /\\ }"}
    printf '%s' "${text%.}" >"$specs"
  done
  echo "$stamp" >"$prefix/.stamp"
)

# The test environment, with Python modules generated from the protos by its own protoc.
python_tools() {
  environment test environments/test.yml
  environment tools environments/tools.yml
  mkdir -p "$root/build/python"
  (cd "$root/proto" && "$root/.env/test/bin/protoc" -I . --python_out ../build/python --grpc_out ../build/python \
    --plugin=protoc-gen-grpc="$root/.env/test/bin/grpc_python_plugin" ballast/v1/*.proto)
}

# build PRESET TARGET...
build() {
  environment build "$toolchain"
  compile "$root" "$@"
}

# compile CHECKOUT PRESET TARGET...: shows its progress only the first time.
compile() (
  cd "$1" || exit
  preset=$2
  shift 2
  lock
  if [ ! -f "build/$preset/build.ninja" ] && ! output=$(cmake --preset "$preset" 2>&1); then
    fail "$output"
  fi
  # A file that includes LibTorch needs up to 2 GB to compile.
  jobs=$(awk -v cores="$(nproc)" '/MemTotal/ { n = int($2 / 2e6); print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo)
  quiet=()
  if [ -e "build/$preset/bin/ballast-trainer" ] || { [ "$1" = ballast ] && [ -e "build/$preset/bin/ballast" ]; }; then
    quiet=(--quiet)
  fi
  ninja -C "build/$preset" -j "$jobs" "${quiet[@]}" "$@" >&2
)

# Builds the last release in a checkout of its own. It gets this toolchain, so that only the source differs.
build_last_release() (
  if [ ! -e "$last_release/.env" ]; then
    rm -rf "$last_release"
    git clone --quiet --shared --no-checkout "$root" "$last_release"
    git -C "$last_release" checkout --quiet --detach "$BALLAST_RELEASE"
    ln -s "$root/.env" "$last_release/.env"
    cp "$root/CMakePresets.json" "$last_release"
    sed -i 's/"BALLAST_WERROR": true/"BALLAST_WERROR": false/' "$last_release/CMakePresets.json"
  fi
  CCACHE_BASEDIR=$last_release compile "$last_release" release programs time_solver
)

# install_into FOLDER: the programs, with all that they need to run and nothing of the checkout.
install_into() {
  [ ! -e "$1" ] || fail "$1 exists; name a new folder."
  build release programs
  grep -v '# build' "$root/$toolchain" >"$root/.env/runtime.yml"
  install_packages "$(realpath -m "$1")" "$root/.env/runtime.yml" "$root/.env/runtime.log"
  cmake --install "$root/build/release" --prefix "$1" >/dev/null
  echo "Installed; add $1/bin to the PATH." >&2
}
