# shellcheck shell=bash
# What tools/bench, tools/lint and tools/test share. Sourcing it moves to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# need PACKAGE...: installs those of the Debian packages that are missing, and says which.
need() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here: assuming that your equivalents of these are installed: $*" >&2
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# need_unpacked PACKAGE: for a server whose program has the package's name. Installing it would
# start a service, so this only unpacks it under build/, and puts it on the PATH.
need_unpacked() {
    local home=$PWD/build/unpacked/$1 as_root=()
    PATH=$PATH:$home/usr/bin
    if command -v "$1" >/dev/null || ! command -v apt-get >/dev/null; then return; fi
    ((EUID == 0)) || as_root=(sudo)
    echo "Unpacking $1 in $home" >&2
    "${as_root[@]}" apt-get update -qq
    rm -rf "$home" && mkdir -p "$home"
    (cd "$home" && quietly apt-get download "$1" && dpkg-deb --extract ./*.deb . && rm ./*.deb)
}

# need_foreign ARCHITECTURE PACKAGE...: unpacks another architecture's packages, without what they
# depend on, in build/unpacked/ARCHITECTURE. Their lists are kept there too, so the machine's own
# architectures stay as they are.
need_foreign() {
    local home=$PWD/build/unpacked/$1 package
    local apt=(apt-get -o "APT::Architecture=$1" -o "APT::Architectures=$1"
        -o "Dir::State::Lists=$home/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$home")
    shift
    [[ -f $home/packages && $(<"$home/packages") == "$*" ]] && return
    echo "Unpacking $* in $home" >&2
    rm -rf "$home" && mkdir -p "$home/lists/partial"
    quietly "${apt[@]}" update
    (cd "$home" && quietly "${apt[@]}" download "$@")
    for package in "$home"/*.deb; do dpkg-deb --extract "$package" "$home"; done
    rm -r "$home"/{lists,*.deb}
    echo "$*" >"$home/packages"
}

need_library_packages() {
    need gcc libc6-dev meson ninja-build pkgconf liburing-dev libjemalloc-dev \
        systemtap-sdt-dev "$@"
}

need_ops_packages() {
    need libyaml-dev libmicrohttpd-dev libjansson-dev "$@"
}

need_cluster_packages() {
    need libpq-dev libhiredis-dev libsqlite3-dev
}

# For tests/cluster/server. Installing PostgreSQL would create a cluster and start it, so it is only
# unpacked, and gets the libraries that it needs without its JIT. redis-tools starts nothing.
need_servers() {
    local home=$PWD/build/unpacked/postgresql package libraries as_root=()
    need redis-tools openssl procps util-linux netbase # which makes "localhost" resolve
    if compgen -G '/usr/lib/postgresql/*/bin/initdb' || command -v initdb ||
        ! command -v apt-get; then return; fi >/dev/null
    if [[ ! -d $home/usr ]]; then
        ((EUID == 0)) || as_root=(sudo)
        "${as_root[@]}" apt-get update -qq
        package=$(apt-cache depends postgresql | grep -om1 'postgresql-[0-9]\+$')
        echo "Unpacking $package in $home" >&2
        mkdir -p "$home"
        (cd "$home" && quietly apt-get download "$package" && dpkg-deb --field ./*.deb Depends |
            grep -oP '(^|, )\Klib(?!llvm)[^ ,]+' >libraries && dpkg-deb --extract ./*.deb .)
        rm -rf "$home"/{*.deb,usr/lib/postgresql/*/lib/bitcode,usr/share/{doc,locale}}
    fi
    mapfile -t libraries <"$home/libraries"
    need tzdata "${libraries[@]}"
}

# What the benchmarks race against. The library and its tests never need these.
need_peers() {
    need libjansson-dev g++ libglib2.0-dev libuv1-dev libtbb-dev libboost-dev \
        libconcurrentqueue-dev libck-dev
    command -v javac >/dev/null || need default-jdk-headless
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

# configure DIRECTORY OPTION...: sets up a build directory, unless that has been done.
configure() {
    [[ -f $1/build.ninja ]] || quietly meson setup "$@"
}
