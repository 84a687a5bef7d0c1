# shellcheck shell=bash
# Sourced by ./run: makes the environments under .env/ and the builds under build/. Needs $root.
: "${root:?}"

export PATH="$root/.env/build/bin:$PATH"
export CCACHE_BASEDIR="$root" CCACHE_COMPILERCHECK=content CCACHE_SLOPPINESS=pch_defines,time_macros
export BALLAST_BIN="$root/build/release/bin"
export PYTHONPATH="$root/build/python:$root/client/python:$root/scripts"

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

# environment NAME FILE: installs FILE's packages as .env/NAME, unless that is up to date.
environment() (
  prefix="$root/.env/$1" file="$root/$2" log="$root/.env/$1.log"
  stamp="$(cksum <"$file") $prefix"
  lock
  [ "$(cat "$prefix/.stamp" 2>/dev/null)" != "$stamp" ] || return 0
  if command -v micromamba >/dev/null; then
    create=(micromamba create --yes)
  elif command -v mamba >/dev/null; then
    create=(mamba env create --yes)
  elif command -v conda >/dev/null; then
    create=(conda env create --yes)
  else
    fail "Install micromamba (or mamba or conda) and put it on the PATH; Ballast's toolchain comes from conda-forge."
  fi
  echo "Installing $2 into .env/$1 ..." >&2
  rm -rf "$prefix"
  [ "$1" != build ] || rm -rf "$root/build"
  if ! "${create[@]}" --prefix "$prefix" --file "$file" >"$log" 2>&1; then
    tail -n 30 "$log" >&2
    fail "The environment could not be installed; the whole log is .env/$1.log."
  fi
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
  mkdir -p "$root/build/python"
  (cd "$root/proto" && "$root/.env/test/bin/protoc" -I . --python_out ../build/python --grpc_out ../build/python \
    --plugin=protoc-gen-grpc="$root/.env/test/bin/grpc_python_plugin" ballast/v1/*.proto)
}

# build PRESET TARGET...: shows its progress only the first time.
build() (
  environment build environment.yml
  preset=$1
  shift
  cd "$root" || exit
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
