# shellcheck shell=bash
# A throwaway PostgreSQL server for tests. Source this, call start_postgres, and call stop_postgres on exit.
# It listens only on a socket in a folder of its own.

# PostgreSQL refuses to run as root.
as_postgres_owner() {
  if [[ $EUID -eq 0 ]]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi
}

# Exports WILCO_TEST_POSTGRES_URL.
start_postgres() {
  postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
  postgres_dir=$(mktemp -d /tmp/wilco-postgres.XXXXXX)
  if [[ $EUID -eq 0 ]]; then chown postgres "$postgres_dir"; fi
  as_postgres_owner "$postgres_bin/initdb" --pgdata "$postgres_dir/data" --username wilco --auth trust \
    --encoding UTF8 --no-locale --no-sync >/dev/null || return
  as_postgres_owner "$postgres_bin/pg_ctl" start --silent --wait --pgdata "$postgres_dir/data" \
    --log "$postgres_dir/log" --options "-c listen_addresses='' -k $postgres_dir" >/dev/null || return
  export WILCO_TEST_POSTGRES_URL="postgresql://wilco@/postgres?host=$postgres_dir"
}

stop_postgres() {
  [[ -n ${postgres_dir:-} ]] || return 0
  if [[ -e $postgres_dir/data/postmaster.pid ]]; then
    as_postgres_owner "$postgres_bin/pg_ctl" stop --silent --mode immediate --pgdata "$postgres_dir/data"
  fi
  rm -rf "$postgres_dir"
  unset postgres_dir WILCO_TEST_POSTGRES_URL
}
