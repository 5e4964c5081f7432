#!/usr/bin/env bash
# The last step of action.yml: finds the base, fetches what the checkout lacks of it, and runs the check.
set -euo pipefail

refuse() {
  echo "::error title=Tracegraph::$1"
  exit 2
}

fetch() {
  git fetch --quiet --no-tags --no-recurse-submodules "$@" ||
    refuse "The base could not be fetched. Check the input since, and keep the checkout's credentials or set fetch-depth: 0."
}

is_shallow() {
  [ "$(git rev-parse --is-shallow-repository)" = true ]
}

has_links() {
  [ -n "$(git ls-files ':(top,glob)**/tracegraph.toml' ':(top,glob)**/tracegraph-decisions.jsonl')" ]
}

head=$(git rev-parse HEAD) || refuse "There is no checkout here. Run actions/checkout first."
is_test_merge=false
if [ "$GITHUB_EVENT_NAME" = pull_request_target ] && [ "$head" = "$GITHUB_SHA" ]; then
  refuse "The checkout does not hold the pull request. Run this on the event pull_request."
elif [ -n "$SINCE" ]; then
  since=$SINCE
elif [[ $GITHUB_REF == refs/pull/*/merge && $head == "$GITHUB_SHA" ]]; then
  # The target branch may have moved on since GitHub made this merge.
  is_test_merge=true
  since=$head^
elif [ -n "${GITHUB_BASE_REF:-}" ]; then
  since=origin/$GITHUB_BASE_REF
elif [[ $EARLIER =~ [^0] ]]; then
  since=$EARLIER
else
  since=origin/$DEFAULT_BRANCH
fi

# Links are dated by the whole history. Docs need only the base, and a few commits to name the one at fault.
if is_shallow; then
  if $is_test_merge && ! has_links; then
    fetch --depth=50 origin "$head"
  else
    fetch --unshallow origin "$head"
  fi
fi
if ! base=$(git rev-parse --quiet --verify --end-of-options "$since^{commit}"); then
  git check-ref-format --allow-onelevel "refs/heads/$since" || refuse "The input since names no commit."
  fetch --end-of-options origin "${since#origin/}"
  base=$(git rev-parse "FETCH_HEAD^{commit}")
fi

# A partial clone fetches the old versions of the changed files when git is asked for them.
git diff --stat "$base...HEAD" > /dev/null 2>&1 || true

options=(--since "$base" --format github)
add() {
  while read -r value; do
    [ -z "$value" ] || options+=("$1=$value")
  done <<< "$2"
}
add --rule "$RULES"
add --baseline "$BASELINE"
add --output "$OUTPUT"
exec tracegraph check "${options[@]}"
