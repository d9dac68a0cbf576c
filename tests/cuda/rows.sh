# shellcheck shell=bash
# Runs a stage's commands, its rows, before a deadline. Time on a GPU is scarce, so a row that fails or hangs does not
# stop the others, and all that is known is on the disk at once.

groups=$(mktemp -d) # a file for each running row, named for its process group
stop_rows() {
  local group
  for group in "$groups"/*; do kill -- "-${group##*/}" 2>/dev/null || true; done
  rm -rf "$groups"
}
trap stop_rows EXIT
trap 'exit 130' INT TERM

# begin_stage PATH SECONDS: rows write their output to PATH.log, and how they ended to PATH.summary.
begin_stage() {
  log=$1.log summary=$1.summary budget=$2 began=$SECONDS
  : >"$log"
  : >"$summary"
}

say() { printf '%s\n' "$*" | tee -a "$log"; }

# note OUTCOME TEXT: adds a line to the summary. The stage fails if any outcome is in capitals.
note() { printf '%-9s %s\n' "$1" "$2" | tee -a "$summary" "$log"; }

# start PERCENT NAME COMMAND...: starts a row that may take that share of the stage's time. `wait` waits for all.
start() {
  local limit=$((budget * $1 / 100)) left=$((began + budget - SECONDS))
  shift
  ((limit >= 5)) || limit=5
  ((limit <= left)) || limit=$left
  if ((limit <= 0)); then
    note 'NO TIME' "$1"
    return
  fi
  run_row "$limit" "$@" &
}

# row PERCENT NAME COMMAND...: runs a row with nothing beside it.
row() {
  wait
  start "$@"
  wait
}

run_row() {
  local limit=$1 name=$2 from=$SECONDS status=0
  shift 2
  say "== $name, after $((SECONDS - began)) s: $*"
  limited "$limit" "$@" 2>&1 </dev/null | sed -u "s|^|[$name] |" | tee -a "$log" || status=$?
  local took=$((SECONDS - from))
  if ((status == 0)); then
    note ok "$name ($took s)"
  elif [[ -n ${optional:-} ]]; then
    note 'gave up' "$name ($took s)"
  elif ((took >= limit)); then
    note 'TIMED OUT' "$name ($took s)"
  else
    note FAILED "$name ($took s, status $status)"
  fi
}

# limited SECONDS COMMAND...: ends the command by then, and with it all that it started.
limited() {
  timeout --kill-after=3 "$@" &
  local group=$! status=0 # timeout leads a process group
  : >"$groups/$group"
  wait $group || status=$?
  kill -KILL -- -$group 2>/dev/null || true
  rm -f "$groups/$group"
  return $status
}

all_went_well() { ! grep -q '^[A-Z]' "$summary"; }

end_stage() {
  wait
  say $'\n'"Summary, after $((SECONDS - began)) of $budget s; the log is $log"
  say "$(<"$summary")"
  ! grep -q '^\(TIMED OUT\|NO TIME\)' "$summary" || say "On a slower host, set ANOMLET_GPU_SECONDS above $budget."
  all_went_well
}
