#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image. Any failure stops the build.
set -euo pipefail
cd "$(dirname "$0")"
[ -f casejudge ] || cd /autograder/source
# shellcheck source=/dev/null
source ./settings.sh

fail() {
    echo "setup failed: $1" >&2
    exit 1
}

# Programs run as another user, who must not reach the answers.
chmod go= .
chmod u+x casejudge
./casejudge --version ||
    fail "casejudge does not run in this image; choose a newer base image, or export with --binary"

missing=(${frameworks[@]+"${frameworks[@]}"})
for tool in "${tools[@]:?}"; do
    if [[ $tool == *=* ]] && ! command -v "${tool%%=*}" >/dev/null; then
        missing+=("${tool#*=}")
    fi
done
if [ ${#missing[@]} -gt 0 ]; then
    export DEBIAN_FRONTEND=noninteractive
    { apt-get update && apt-get install -y --no-install-recommends "${missing[@]}"; } ||
        fail "cannot install ${missing[*]}; choose an Ubuntu image, or install them in setup.sh"
fi
for tool in "${tools[@]}"; do
    command -v "${tool%%=*}" >/dev/null || fail "${tool%%=*} is missing; install it in setup.sh"
done

# This builds the checker and reads every case. The program is wrong, so exit code 1 is right.
# Only the suite's own programs run, and an image is not built where it will be used.
# Unit tests take no command, and are listed by the next step.
[ ${#frameworks[@]} -gt 0 ] ||
    XDG_CONFIG_HOME=$PWD/config ./casejudge run "${suite[@]:?}" -c true --no-sandbox --quiet ||
    [ $? -eq 1 ] || fail "the suite cannot be judged in this image"
# The reference is judged here once, so that no submission has to wait for it.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/class/nobody"
XDG_CONFIG_HOME=$PWD/config ./casejudge grade "${suite[@]}" "$work/class" --layout plain --no-sandbox \
    --out "$work/graded" >/dev/null || fail "the suite's reference fails in this image"
echo "The autograder is ready."
