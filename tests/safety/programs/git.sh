# A history with fixed dates, so that its hashes are the same each time.
exec 2>&1
unset "${!GIT_@}"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_{AUTHOR,COMMITTER}_{NAME=Test,EMAIL=test@example.com,DATE=2020-01-01T00:00:00Z}

"$@" git init -q -b main .
for version in 1 2 3; do
	seq "$version" 3 30000 >numbers
	"$@" git add numbers
	"$@" git commit -qm "Version $version"
done
"$@" git -c pack.threads=2 repack -adq
"$@" git fsck
"$@" git log --stat
