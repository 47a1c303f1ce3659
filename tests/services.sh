#!/usr/bin/env bash
# Installs and runs PostgreSQL and SeaweedFS (S3) on loopback, for the tests that need them.
#
#   tests/services.sh run COMMAND...          starts both, runs the command with their addresses, and stops them
#   tests/services.sh start|stop postgres|s3  for such a command's own use
#   tests/services.sh install                 installs the tools from conda-forge, and prints their folder
set -euo pipefail

# PostgreSQL refuses to run as root, and another user cannot read root's home.
if [ "$(id -u)" = 0 ]; then
    tools=/opt/exnav-test-tools as_user="setpriv --reuid 65534 --regid 65534 --clear-groups"
else
    tools=${XDG_CACHE_HOME:-$HOME/.cache}/exnav-test-tools as_user=env
fi
pins=$(dirname "$0")/conda-tools.txt
postgres_port=25432 s3_port=28333

install() {
    cmp --silent "$pins" "$tools/installed" && return
    rm -rf "$tools"
    micromamba create --quiet --yes --prefix "$tools" --channel conda-forge --override-channels \
        --file "$pins" >&2
    cp "$pins" "$tools/installed"
}

unprivileged() {
    (cd "$TEST_SERVICES" && $as_user "$@")
}

start_postgres() {
    [ -d "$TEST_SERVICES/postgres" ] || unprivileged "$tools/bin/initdb" --auth trust --username exnav --encoding UTF8 "$TEST_SERVICES/postgres"
    unprivileged "$tools/bin/pg_ctl" start --wait --pgdata "$TEST_SERVICES/postgres" --log "$TEST_SERVICES/postgres.log" \
        --options "-p $postgres_port -k $TEST_SERVICES -c listen_addresses=127.0.0.1 -c max_connections=400"
}

stop_postgres() {
    unprivileged "$tools/bin/pg_ctl" stop --wait --mode immediate --pgdata "$TEST_SERVICES/postgres"
}

start_s3() {
    mkdir -p "$TEST_SERVICES/s3"
    "$tools/bin/weed" server -dir "$TEST_SERVICES/s3" -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.port 29333 -volume.port 28080 \
        -filer.port 28888 -s3 -s3.port $s3_port -master.volumeSizeLimitMB 1024 -volume.max 100 -master.telemetry=false \
        >>"$TEST_SERVICES/s3.log" 2>&1 &
    echo $! >"$TEST_SERVICES/s3.pid"
    disown
    local put=(curl --silent --noproxy '*' --max-time 5 --aws-sigv4 aws:amz:us-east-1:s3 --request PUT
        --user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" --header "x-amz-content-sha256: UNSIGNED-PAYLOAD")
    for _ in $(seq 120); do
        "${put[@]}" "$AWS_ENDPOINT/exnav" && "${put[@]}" --fail --data ready "$AWS_ENDPOINT/exnav/ready" && return
        sleep 0.5
    done
    tail "$TEST_SERVICES/s3.log" >&2
    return 1
}

stop_s3() {
    kill -KILL "$(cat "$TEST_SERVICES/s3.pid")"
}

case $1 in
install) install && echo "$tools/bin" ;;
start | stop) "$1_$2" >/dev/null ;;
run)
    install
    TEST_SERVICES=$(mktemp -d)
    chmod 777 "$TEST_SERVICES"
    export TEST_SERVICES TEST_TOOLS=$tools/bin TEST_POSTGRES=postgres://exnav@127.0.0.1:$postgres_port
    export AWS_ENDPOINT=http://127.0.0.1:$s3_port AWS_ALLOW_HTTP=true AWS_REGION=us-east-1
    export AWS_ACCESS_KEY_ID=exnav-test AWS_SECRET_ACCESS_KEY=exnav-test-secret
    trap '{ stop_postgres || true; stop_s3 || true; } >/dev/null; rm -rf "$TEST_SERVICES"' EXIT
    start_postgres >/dev/null
    start_s3 >/dev/null
    "${@:2}"
    ;;
esac
