# Builds an index once and drops it, and then answers small requests.
use strict;
use warnings;

while (my $count = <STDIN>) {
	my @postings;
	push @postings, "p" x (1500 + $_ * 37 % 2000) . $_ for 1 .. $count;
	undef @postings;
	my @replies = map { "r" x (200 + rand 3000) } 1 .. 200;
}
