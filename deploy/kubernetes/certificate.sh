#!/usr/bin/env bash
# Writes the files of the secret exnav-tls: a private authority, and its certificate for both Services.
#
#   deploy/kubernetes/certificate.sh FOLDER [DNS:another.name | IP:10.0.0.1]...
#
# Run it again on the same folder to renew the certificate. Keep FOLDER/authority.key to yourself.
set -euo pipefail
umask 077
mkdir -p "$1/secret"
cd "$1"
shift

names=DNS:worker,DNS:explorer,DNS:explorer.exnav,DNS:explorer.exnav.svc,DNS:explorer.exnav.svc.cluster.local,DNS:localhost
for name in "$@"; do names+=,$name; done
request=(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes)

[ -e authority.key ] || "${request[@]}" -days 3650 -subj "/CN=ExNav authority" -keyout authority.key -out secret/ca.crt \
    -addext keyUsage=critical,keyCertSign
"${request[@]}" -days 365 -subj /CN=exnav -keyout secret/tls.key -out secret/tls.crt -CA secret/ca.crt -CAkey authority.key \
    -addext basicConstraints=CA:FALSE -addext "subjectAltName=$names"
