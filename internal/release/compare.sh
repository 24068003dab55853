# Sourced by the scripts that compare Go APIs. It installs the program apidiff.

readonly apidiff_version=v0.0.0-20261211212107-2c960c75c82f
readonly apidiff=${XDG_CACHE_HOME:-$HOME/.cache}/busyhour/ci/apidiff-$apidiff_version-$(go env GOVERSION)/apidiff
[ -x "$apidiff" ] || GOBIN=$(dirname "$apidiff") go install "golang.org/x/exp/cmd/apidiff@$apidiff_version"

# compare TITLE OLD NEW prints the incompatible changes from OLD to NEW, and sets status to 1 if there are any.
# The program itself exits 0 whatever it finds.
status=0
compare() {
  local changes
  changes=$("$apidiff" -incompatible -allow-internal "$2" "$3")
  if [ -n "$changes" ]; then
    printf '%s\n%s\n' "$1" "$changes" >&2
    status=1
  fi
}
