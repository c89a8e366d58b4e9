echo '<p id=p></p><script>p.textContent = 6 * 7</script>' >page.html
# Its sandbox checks for a single thread, and is not for root.
chmod 777 . && chmod a+x ..
[ "$(id -u)" != 0 ] || set -- setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
unshare -U true 2>/dev/null || sandbox=--no-sandbox
HOME=$PWD timeout -s KILL 100 "$@" chromium --headless ${sandbox:+"$sandbox"} --disable-background-networking \
	--host-resolver-rules='MAP * ~NOTFOUND' --dump-dom "file://$PWD/page.html" 2>chromium.err
