# shellcheck shell=bash
# Sourced by every script, so that they all share one cache folder and one set of builds.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/converge

# Kept outside the checkout, so that every clone and worktree reuses one build of DataFusion.
CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$cache/target}
# The scripts change directory, which would move a relative path.
[[ $CARGO_TARGET_DIR == /* ]] || CARGO_TARGET_DIR=$PWD/$CARGO_TARGET_DIR
export CARGO_TARGET_DIR

# require COMMAND WHAT_TO_INSTALL
require() {
    if ! command -v "$1" >/dev/null; then
        echo "$1 is not on the PATH. Install $2 and try again." >&2
        exit 2
    fi
}

# build_converge dev|release [CARGO_FLAG...]: builds the binary and sets $binary to its path.
build_converge() {
    require cargo "Rust"
    (cd "$root" && cargo build --locked --package converge --profile "$@")
    # Cargo keeps the dev profile's output under "debug".
    # shellcheck disable=SC2034  # read by the calling script
    binary=$CARGO_TARGET_DIR/${1/dev/debug}/converge
}

# use_venv NAME REQUIREMENTS_FILE...: puts a cached Python environment first on the PATH.
use_venv() {
    local venv=$cache/venv-$1 wanted file
    shift
    require python3 "Python 3.11 or later"
    if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "$(python3 --version) is too old. Install Python 3.11 or later and try again." >&2
        exit 2
    fi
    wanted=$(python3 --version && cat "$@")
    # The stamp is written last, so an interrupted install is started again.
    if [[ ! -x $venv/bin/python || $(cat "$venv/installed" 2>/dev/null) != "$wanted" ]]; then
        echo "Installing Python packages into $venv" >&2
        python3 -m venv --clear "$venv" >&2
        for file in "$@"; do
            "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$file" >&2
        done
        echo "$wanted" >"$venv/installed"
    fi
    PATH=$venv/bin:$PATH
}

# use_conda_program PROGRAM PACKAGE PREFIX [TRIAL_ARGUMENT]: puts PROGRAM on the PATH, installing
# conda-forge's PACKAGE into PREFIX if there is none.
use_conda_program() {
    local program=$1 package=$2 prefix=$3 trial=${4:---version} tool
    command -v "$program" >/dev/null && return
    mkdir -p "$(dirname "$prefix")"
    (
        # macOS has no flock.
        if command -v flock >/dev/null; then flock 9; fi
        [[ -f $prefix.installed && -x $prefix/bin/$program ]] && exit
        echo "Installing $package into $prefix" >&2
        # Whatever is there was left by an install that did not finish.
        rm -rf "$prefix" "$prefix.installed"
        if tool=$(type -P micromamba || type -P mamba || type -P conda); then
            "$tool" create --yes --quiet --override-channels --channel conda-forge \
                --prefix "$prefix" "$package" >&2
        else
            use_venv rattler "$root/scripts/requirements-rattler.txt"
            python "$root/scripts/conda_install.py" "$package" "$prefix"
        fi
        "$prefix/bin/$program" "$trial" >/dev/null
        printf %s "$package" >"$prefix.installed"
    ) 9>"$prefix.lock"
    # Last, so that the other programs in the prefix shadow none of the user's.
    PATH=$PATH:$prefix/bin
}

# use_debian_packages NAME PACKAGE...: unpacks the packages, and those of their libraries that this machine
# lacks, into the cache, and puts their programs on the PATH. That needs no root, and leaves the system
# as it is. Where there is no apt, it does nothing.
use_debian_packages() {
    command -v apt-get >/dev/null || return 0
    local prefix=$cache/$1 package
    shift
    if [[ $(cat "$prefix/installed" 2>/dev/null) != "$*" ]]; then
        echo "Unpacking $* into $prefix" >&2
        rm -rf "$prefix"
        mkdir -p "$prefix"/apt/{lists,archives}/partial
        local apt=(apt-get -qq -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)"
            -o "Dir::State::Lists=$prefix/apt/lists" -o "Dir::Cache=$prefix/apt")
        "${apt[@]}" update >&2
        "${apt[@]}" install --download-only --reinstall --no-install-recommends "$@" >&2
        for package in "$prefix"/apt/archives/*.deb; do
            dpkg-deb --extract "$package" "$prefix"
        done
        rm -r "$prefix/apt"
        printf %s "$*" >"$prefix/installed"
    fi
    # Chromium's launcher in usr/bin has the system's folders written into it.
    PATH=$PATH:$prefix/usr/lib/chromium:$prefix/usr/bin:$prefix/usr/sbin
    for package in "$prefix"/{,usr/}lib/*-linux-gnu{,/pulseaudio}; do
        export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$package
    done
}

# use_chromium: puts a browser on the PATH, unless CHROMIUM names one.
use_chromium() {
    if [[ -z ${CHROMIUM:-}$(type -P chromium chromium-browser google-chrome) ]]; then
        use_debian_packages chromium chromium
        require chromium "Chromium"
    fi
}

# use_mongod: puts a mongod on the PATH.
# The prefix, marker and lock are those of server/src/store/install.rs, so both use one copy.
use_mongod() {
    use_conda_program mongod mongodb=8.0 "$cache/mongodb"
}

# use_mongo_tools: puts mongodump and mongorestore on the PATH.
use_mongo_tools() {
    use_conda_program mongodump mongo-tools=100 "$cache/mongo-tools"
}

# use_seaweedfs: puts weed, which has an S3 server, on the PATH.
use_seaweedfs() {
    use_conda_program weed seaweedfs=4 "$cache/seaweedfs" version
}

# use_postgres: puts initdb, postgres and psql on the PATH.
use_postgres() {
    local folder=$cache
    # PostgreSQL refuses to run as root, and no other user can read root's home. A copy would not
    # do, because the path of its time zones is fixed when it is installed.
    [[ $EUID != 0 ]] || folder=/var/cache/converge
    use_conda_program postgres postgresql=18 "$folder/postgresql"
}

# use_mysql: puts MySQL's own mysqld first on the PATH, where MariaDB may have one of that name.
use_mysql() {
    PATH=$cache/mysql/bin:$PATH
    use_conda_program ibd2sdi mysql-server=9 "$cache/mysql"
}

# use_mariadb: puts mariadb-install-db, mariadbd and mariadb on the PATH. conda-forge has no MariaDB
# server. Debian's "core" packages hold the programs alone, and start no service.
use_mariadb() {
    PATH=$PATH:/usr/sbin
    if ! command -v mariadbd >/dev/null || ! command -v mariadb >/dev/null; then
        use_debian_packages mariadb mariadb-server-core mariadb-client-core
    fi
    require mariadbd "MariaDB's server (on Debian, mariadb-server-core)"
    require mariadb "MariaDB's client (on Debian, mariadb-client-core)"
}

# use_webapp_packages: installs the web app's packages, which include its linters and test tools.
use_webapp_packages() {
    require npm "Node.js 20.19 or later"
    local stamp=$root/webapp/node_modules/.installed
    if ! cmp -s "$root/webapp/package-lock.json" "$stamp"; then
        echo "Installing the web app's packages" >&2
        (cd "$root/webapp" && npm ci --no-audit --no-fund --loglevel error >&2)
        cp "$root/webapp/package-lock.json" "$stamp"
    fi
}

# build_webapp: builds webapp/dist, which the next build of the binary takes in. It does nothing
# while the sources stand as they were, because a new dist makes cargo link the binary again.
build_webapp() {
    use_webapp_packages
    local stamp=$root/webapp/node_modules/.built sources
    sources=$(cd "$root/webapp" && find ../schema.graphql ./*.json src public tools -type f \
        ! -name generated.ts -exec cksum {} + | sort)
    if [[ ! -f $root/webapp/dist/index.html || $(cat "$stamp" 2>/dev/null) != "$sources" ]]; then
        echo "Building the web app" >&2
        (cd "$root/webapp" && npm run --silent build >&2)
        echo "$sources" >"$stamp"
    fi
}
