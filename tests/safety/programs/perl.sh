# A large hash, a forked writer, an exception and a failing status.
"$@" perl - 2>&1 <<'SOURCE' || echo "status $?"
my %table = map { $_ => "x" x ($_ % 100) } 1 .. 30000;
my $writer = open(my $pipe, "-|") // die "fork: $!";
if (!$writer) {
	print scalar(grep { length > 50 } values %table), "\n";
	exit 0;
}
print <$pipe>;
close $pipe or die "the writer failed";
eval { die "caught\n" };
print $@;
exit 3;
SOURCE
