# Debian's PHP loads its extensions with RTLD_DEEPBIND.
"$@" php <<'SOURCE'
<?php
$text = "";
for ($i = 0; $i < 2000; $i++) {
	$document = new DOMDocument();
	$document->loadXML("<a><b>café $i</b></a>");
	$text = mb_convert_encoding($document->textContent, "UTF-16") . normalizer_normalize("é$i");
}
echo md5($text), " ", (new NumberFormatter("de", NumberFormatter::DECIMAL))->format(1234.5), "\n";
SOURCE
