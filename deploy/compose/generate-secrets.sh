#!/bin/sh
# Fills the folder's subfolders, each a volume, with the secrets that they lack. None is replaced.
set -eu
cd "$1"

# keep FILE VALUE
# Services run as different users, so the volumes say who may read a secret, and not its mode.
keep() {
  if [ -s "$1" ]; then return; fi
  printf '%s\n' "$2" >"$1.new"
  chmod 644 "$1.new"
  sync "$1.new"
  mv "$1.new" "$1"
  echo "Generated $1"
}

generate() {
  for file; do
    secret=$(od --address-radix=n --output-duplicates --read-bytes=32 --format=x1 /dev/urandom)
    keep "$file" "$(echo "$secret" | tr -d ' \n')"
  done
}

generate postgres/superuser postgres/owner postgres/application redis/password
generate platform/BX_SECRET_KEY keys/ADMIN_KEY keys/ANALYST_KEY erp/ERP_JWT_SECRET erp/ERP_TOKEN

keep redis/valkey.conf "requirepass $(cat redis/password)"
keep migration/DATABASE_URL "postgres://bx_owner:$(cat postgres/owner)@postgres:5432/bx"
keep platform/DATABASE_URL "postgres://bx:$(cat postgres/application)@postgres:5432/bx"
keep platform/REDIS_URL "redis://:$(cat redis/password)@redis:6379"
