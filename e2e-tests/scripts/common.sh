# shellcheck shell=bash disable=SC2034
# Sourced by the scripts that drive the sandbox.
set -euo pipefail
shopt -s inherit_errexit

scripts=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
checkout=$(readlink -f "$scripts/../..")
home=$("$scripts/tool" home)
state=$home/sandbox
# Logs outlast the sandbox, until the next one starts.
logs=$home/logs

step() { printf '[%d:%02d] %s\n' $(((EPOCHSECONDS - CONTINUO_STARTED) / 60)) $(((EPOCHSECONDS - CONTINUO_STARTED) % 60)) "$*"; }
export CONTINUO_STARTED=${CONTINUO_STARTED:-$EPOCHSECONDS}

fail() {
  echo "$*" >&2
  exit 1
}

maven() { (cd "$checkout" && ./mvnw --batch-mode --no-transfer-progress "$@"); }

# Prints the path of an archive with the local JDK, for images that are built without a registry.
base_image() {
  local base jdk
  jdk=$("$scripts/tool" jdk)
  base=$home/tools/jre-$(cat "$jdk/release" "$scripts/jre-base-image" | sha256sum | cut -c1-12).tar
  [[ -f $base ]] || "$scripts/jre-base-image" "$jdk" "$base" >/dev/null
  echo "$base"
}

# start_daemon NAME COMMAND...: runs on after this script has ended. The command must name $state, for daemon_pid.
start_daemon() {
  local name=$1
  shift
  setsid "$@" >"$logs/$name.log" 2>&1 </dev/null 8>&- 9>&- &
  echo $! >"$state/$name.pid"
}

# Fails where the daemon has ended, even if another process now has its number.
daemon_pid() {
  local pid
  pid=$(cat "$state/$1.pid" 2>/dev/null) && grep -qsF "$state" "/proc/$pid/cmdline" && echo "$pid"
}

# await_daemon NAME FILE: waits for the file that the daemon writes when it is ready.
await_daemon() {
  local deadline=$((SECONDS + 600))
  until [[ -f $2 ]]; do
    sleep 0.3
    if ((SECONDS > deadline)) || ! daemon_pid "$1" >/dev/null; then
      tail -n 30 "$logs/$1.log" >&2
      fail "The sandbox's $1 did not start. Its logs are in $logs."
    fi
  done
}

await_daemon_end() {
  local deadline=$((SECONDS + 120))
  while daemon_pid "$1" >/dev/null; do
    ((SECONDS < deadline)) || fail "The sandbox's $1 did not end. It is process $(daemon_pid "$1")."
    sleep 0.2
  done
}

stop_daemon() {
  local pid
  pid=$(daemon_pid "$1") || return 0
  kill "$pid"
  await_daemon_end "$1"
}

# For a command that needs a new sandbox: it ends the sandbox on any exit, so it must not find someone else's.
own_sandbox() {
  exec 8>"$home/owner.lock"
  flock --nonblock 8 || fail "Another './dev demo' or './dev test' is running, and only one sandbox can exist."
  if "$scripts/sandbox" running; then
    fail "A sandbox is already up, and this command needs a new one. End it with './dev down', which deletes its data."
  fi
  trap 'exit 130' INT
  trap 'exit 143' TERM HUP
  trap 'end_sandbox $?' EXIT
}

# end_sandbox [STATUS]: with a status other than 0, it saves the pods' logs first.
end_sandbox() {
  trap - EXIT
  trap '' INT TERM HUP
  step "Cleaning up"
  if ((${1:-0} != 0 && ${1:-0} != 130)) && [[ -f $state/env ]]; then timeout 120 "$scripts/sandbox" report || true; fi
  "$scripts/sandbox" down
}
