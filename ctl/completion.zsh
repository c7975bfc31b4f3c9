#compdef ctl
# Completion for zsh. ctl itself supplies the words, from its commands and the running lab.
local -a found
found=(${(f)"$(${~words[1]} complete-words -- "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
if (( ! $#found )); then
  _files
  return
fi
compadd -S '' -- ${(M)found:#*:}
compadd -- ${found:#*:}
