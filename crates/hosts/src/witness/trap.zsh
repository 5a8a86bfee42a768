# Before each list of commands, a DEBUG trap looks at the words that start them. Those that may
# start tests get a function of their name, so that any path can be caught.

function __greenlatch_look {
  emulate -L zsh -o extendedglob +o xtrace
  [[ $functions[${funcstack[3]:-/}] == *__greenlatch_* || $funcstack[3] == __greenlatch_* ]] && return 0
  typeset -g __greenlatch_shell=$ZSH_SUBSHELL
  local text=$ZSH_DEBUG_CMD[1,20000] word first=1
  # Claude Code starts the agent's own line in this way, after other hooks' exports.
  if [[ ! $__greenlatch_begun && $text == *"eval '"* ]]; then
    typeset -g __greenlatch_begun=1 __greenlatch_before=$(export -p)
  fi
  case " $text " in *\$* | @SIGNS@) ;; *) return 0 ;; esac
  [[ -x @BINARY@ ]] || return 0
  for word in ${(z)text}; do
    case $word in
      '&&' | '||' | '|' | '|&') first=1 && continue ;;
      '!' | exec | time | noglob | nocorrect | [A-Za-z_][A-Za-z0-9_]#=*) continue ;;
    esac
    [[ $first ]] || continue
    first=
    word=${word//[\"\'\\\{\}]/}
    case $word in
      \~/*) word=$HOME${word#\~} ;;
      \$[A-Za-z_]*) word=${(P)${${word#\$}%%[^A-Za-z0-9_]*}}${word##\$[A-Za-z0-9_]#} ;;
    esac
    case $word in
      */* | command | @PROGRAMS@ | which | whence | where | type)
        (( $+functions[$word] )) || functions[$word]="{ setopt localoptions noxtrace } 2>/dev/null; __greenlatch_run ${(q)word} \"\$@\""
        ;;
    esac
  done
}

function __greenlatch_forget {
  emulate -L zsh
  local name
  for name in ${(k)functions[(R)*__greenlatch_run *]}; do
    [[ $name == __greenlatch_* ]] || unfunction -- $name
  done
}

function __greenlatch_run {
  local start=
  # The shell has forked for this command alone, so `$!` must become the program itself.
  [[ $+functions[TRAPDEBUG] == 1 && $ZSH_SUBSHELL != "$__greenlatch_shell" ]] && start=exec
  [[ $1 == command && ${2--} != -* ]] && shift
  if [[ $1 == (command|which|whence|where|type) || $+builtins[$1] == 1 ]] || ! whence -p -- "$1" >/dev/null; then
    # These must not tell of our functions, and a missing program is for the shell to name.
    ( __greenlatch_forget; unfunction TRAPDEBUG; if [[ $1 == command ]]; then builtin "$@"; else "$@"; fi )
  elif [[ -x @BINARY@ ]]; then
    GREENLATCH_EXPORTS_BEFORE=${__greenlatch_before:0:100000} GREENLATCH_EXPORTS=$(export -p) \
      $start @BINARY@ witness -- "$@"
  else
    command "$@"
  fi
}

function __greenlatch_start {
  (( $+functions[TRAPDEBUG] )) && return 0
  typeset -g __greenlatch_begun= __greenlatch_before=$(export -p)
  function TRAPDEBUG { { __greenlatch_look } 2>/dev/null; return 0 }
}

# The line editor runs thousands of commands of its own, so the trap is set for typed ones alone.
function __greenlatch_end {
  [[ ${functions[TRAPDEBUG]-} == *__greenlatch_look* ]] && unfunction TRAPDEBUG
  __greenlatch_forget
}

if [[ -o interactive && ! ${ZSH_EXECUTION_STRING+set} ]]; then
  preexec_functions+=(__greenlatch_start)
  precmd_functions=(__greenlatch_end $precmd_functions)
else
  __greenlatch_start
fi
