#!/bin/sh
# The start of every test's script. `stand_in` holds the text of stand_in.sh.
runner=$PWD/.tmp/runner
mkdir -p "$runner/bin"
export CI=true GITHUB_ACTIONS=true RUNNER_OS=Linux GITHUB_WORKSPACE="$PWD" RUNNER_TEMP="$PWD/.tmp"
export GITHUB_ENV="$runner/env" GITHUB_PATH="$runner/path" GITHUB_OUTPUT="$runner/output"
export GITHUB_STEP_SUMMARY="$runner/summary"
# The sandbox's user may not own the files.
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0="$PWD"
command -v npm && npm=npm
for name in sudo apt apt-get pip pip3 python python3 $npm; do
    printf '%s\n' "${stand_in:?}" >"$runner/bin/$name"
done
command -v pytest || printf '#!/bin/sh\nexec python3 -m pytest "$@"\n' >"$runner/bin/pytest"
chmod +x "$runner"/bin/*
PATH=$runner/bin:$PATH

take_variables() {
    # An entry is NAME=VALUE, or NAME<<END with the value's lines below it.
    [ ! -s "$runner/env" ] || while IFS= read -r _line || [ -n "$_line" ]; do
        case ${_line%%=*} in
        *'<<'*)
            _value='' _joint=''
            while IFS= read -r _part && [ "$_part" != "${_line#*<<}" ]; do
                _value=$_value$_joint$_part _joint='
'
            done
            export "${_line%%<<*}=$_value"
            ;;
        "$_line") ;;
        *) export "${_line%%=*}=${_line#*=}" ;;
        esac
    done <"$runner/env"
    [ ! -s "$runner/path" ] || while IFS= read -r _line || [ -n "$_line" ]; do
        PATH=${_line:+$_line:}$PATH
    done <"$runner/path"
    : >"$runner/env"
    : >"$runner/path"
}

# Runs a command that must exit with the code $1, or with `any` but that of a crash.
expecting() {
    _wanted=$1
    shift
    "$@"
    _code=$?
    [ "$_code" = "$_wanted" ] && return
    [ "$_code" -gt 128 ] && return "$_code"
    [ "$_wanted" = any ] && return
    echo "expected the exit code $_wanted, got $_code" >&2
    return 1
}

# Gives a command $1 seconds of CPU time, whatever the steps before it took.
within() {
    # shellcheck disable=SC2016
    sh -c 'ulimit -S -t "$0"; exec "$@"' "$@"
    _code=$?
    [ "$_code" != 152 ] || echo "the command was stopped at its timeout of $1 s" >&2
    return "$_code"
}
