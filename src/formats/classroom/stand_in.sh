#!/bin/sh
# Stands on PATH under the names of installers, which scripts and Makefiles call too. An install
# does nothing, since there is no network. Any other call goes to the machine's own command.
name=${0##*/}
case "$name: $* " in
apt*:*" update "* | apt*:*" install "* | pip*:*" install "* | python*": -m pip"*" install "*) exit 0 ;;
"npm: install "* | "npm: i "* | "npm: ci "*) exit 0 ;;
sudo:*)
    while [ "${1#-}" != "$1" ]; do shift; done
    exec env "$@"
    ;;
esac

# Stand-ins lie in the working folder, and must not find each other.
find_command() {
    rest=$PATH:
    while [ -n "$rest" ]; do
        real=${rest%%:*}/$1 rest=${rest#*:}
        [ -x "$real" ] && [ "${real#"${0%/.tmp/runner/*}"/}" = "$real" ] && return
    done
    return 1
}
# GitHub's machines have `python` and `pip`, where others have only `python3` and `pip3`.
find_command "$name" || find_command "${name}3" || {
    echo "sh: 1: $name: not found" >&2
    exit 127
}
case "$name: $* " in
python*": -m venv "*) ;;
*) exec "$real" "$@" ;;
esac

# A virtual environment cannot be filled, so it has the machine's packages and a pip that is idle.
"$real" "$@" --system-site-packages --without-pip || exit
for folder; do
    [ -f "$folder/pyvenv.cfg" ] || continue
    for pip in pip pip3; do
        printf '#!/bin/sh\nexec "%s" "$@"\n' "${0%/*}/pip" >"$folder/bin/$pip"
        chmod +x "$folder/bin/$pip"
    done
    for packages in "$folder"/lib/*/site-packages; do : >"$packages/pip.py"; done
done
