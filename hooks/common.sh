# The start of every shim. The installer sets $stage, $python and $chained above it, and adds hooks/$stage below.
# A shim only decides whether there may be work, because starting Python costs more than a whole commit.

status=0
newline='
'

# Runs the hook that was here before gitkb, if there was one.
chain() {
    [ ! -x "$chained" ] || "$chained" "$@" || status=$?
}

# Fails when gitkb has nothing to do here. Sets $watched, its paths, and patterns for what may be a lesson ($tags),
# for a lesson that is plainly right ($taught) and for what may be a secret ($clues). An empty one matches anything.
active() {
    [ -z "$GITKB_OWN_COMMIT" ] || return 1
    [ -z "$shared" ] || [ -f .gitkb/config.toml ] || return 1
    git_dir=${GIT_DIR:-.git}
    [ -d "$git_dir" ] || git_dir=$(git rev-parse --git-dir)
    file=$git_dir/gitkb/watched seal=''
    if [ -f "$file" ] && [ -r "$file" ] && ! [ .gitkb/config.toml -nt "$file" ]; then
        { IFS= read -r tags; IFS= read -r watched; IFS= read -r taught; IFS= read -r clues; read -r seal; } <"$file"
    fi
    # Damaged patterns would match nothing, so Python would never start and mend them.
    [ "$seal" = end ] || tags='' watched='' taught='' clues=''
}

# Succeeds unless this git diff command finds the watched paths unchanged. They are separated by tabs.
touches_watched() {
    [ -n "$watched" ] || return 0
    set -f
    IFS='	'
    # Magit and other front ends turn pathspec magic off, and then nothing would match.
    # shellcheck disable=SC2086
    ! git --no-literal-pathspecs "$@" -- $watched 2>/dev/null
}

# Sets $staged, a path to a line.
list_staged() {
    staged=$(git -c core.quotePath=false diff-index --cached --name-only HEAD -- 2>/dev/null)
}

# Fails if $staged plainly holds no watched path. Git quotes an unusual name, which could hide one.
may_stage_watched() {
    rest="$watched	"
    while [ -n "$rest" ]; do
        path=${rest%%	*} rest=${rest#*	}
        case $staged in *"${path#:(literal)}"* | *\"*) return 0 ;; esac
    done
    return 1
}

# Succeeds unless git finds that no commit of this range may hold a lesson.
has_tagged_commit() {
    tagged=$(LC_ALL=C git rev-list -1 --encoding=UTF-8 -i -E --grep="$tags" "$1" -- 2>/dev/null) || return 0
    [ -n "$tagged" ]
}

# One shim leaves a word for the next in a file of this name.
leave_note() {
    printf '%s\n' "$2" 2>/dev/null >"$git_dir/gitkb/$1"
}

has_note() {
    [ -r "$git_dir/gitkb/$1" ] && read -r word <"$git_dir/gitkb/$1" && [ "$word" = "$2" ]
}

# Succeeds if the buffer may differ between two commits.
may_differ() {
    has_tagged_commit "$1...$2" || touches_watched diff-tree --quiet -r "$1" "$2"
}

rebasing() {
    [ -d "$git_dir/rebase-merge" ] || [ -d "$git_dir/rebase-apply" ]
}

# Only a finding fails. A missing or broken gitkb must never stop a commit.
run_gitkb() {
    if [ -x "$python" ]; then
        "$python" -X utf8 -P -m gitkb.cli.shim "$stage" "$@"
        case $? in
            0) return 0 ;;
            86) status=1; return 0 ;;
        esac
    fi
    echo "warning: gitkb did not run; 'gitkb init' mends its hooks and 'gitkb uninstall' removes them" >&2
}
