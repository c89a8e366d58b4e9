# complete.zsh DIRECTORY LINE: what an interactive zsh makes of LINE and a tab, with the
# completion functions of DIRECTORY.
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell "fpath=(${(q)1} \$fpath); autoload -U compinit; compinit -uD"
zpty -w shell 'show() { print -r -- "<<$BUFFER>>" >line; exit }; zle -N show; bindkey ^X show'
zpty -w shell 'print READY$((1 + 1))'
zpty -r shell seen '*READY2*'
zpty -wn shell "$2"$'\t\C-X'
zpty -r shell >screen
cat line
