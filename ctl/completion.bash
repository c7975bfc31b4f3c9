# shellcheck shell=bash
# Completion for bash. ctl itself supplies the words, from its commands and the running lab.
_ctl() {
  local line=${COMP_LINE:0:COMP_POINT} words word
  # Bash would also split at ':' and '=', which are inside words such as leader:orders-0.
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=("")
  local typed=${words[-1]}
  local kept=${typed%"$2"}
  COMPREPLY=()
  while IFS= read -r word; do
    printf -v word %q "${word#"$kept"}"
    COMPREPLY+=("$word")
  done < <("${1/#\~/$HOME}" complete-words -- "${words[@]:1}" 2>/dev/null)
  if [[ ${COMPREPLY[0]-} == *: ]]; then compopt -o nospace; fi
}
complete -o default -F _ctl ctl
