# Groups log records by visitor, and forgets them all when their window is reported.
use strict;
use warnings;

my ($seed, $window) = @ARGV;
my %records_of;
my $seen = 0;
srand $seed;
while (my $count = <STDIN>) {
	for (1 .. $count) {
		my $visitor = int rand 2000;
		push @{ $records_of{$visitor} }, "GET /$seen " . "h" x (1000 + rand 2500);
		next if ++$seen % $window;
		print scalar(keys %records_of), " visitors\n";
		%records_of = ();
	}
}
