%% The synthetic computation, as internal/workload/synthetic defines it.
-module(synthetic).

-export([seed/1, work/2, expect/2]).

-define(MULTIPLIER, 48271).
-define(MODULUS, 2147483647).

-spec seed(non_neg_integer()) -> pos_integer().
seed(N) -> 1 + N rem (?MODULUS - 1).

-spec work(non_neg_integer(), non_neg_integer()) -> non_neg_integer().
work(X, 0) -> X;
work(X, Rounds) -> work(X * ?MULTIPLIER rem ?MODULUS, Rounds - 1).

%% What work/2 would return, in time logarithmic in Rounds.
-spec expect(non_neg_integer(), non_neg_integer()) -> non_neg_integer().
expect(X, Rounds) -> expect(X, ?MULTIPLIER, Rounds).

-spec expect(non_neg_integer(), non_neg_integer(), non_neg_integer()) -> non_neg_integer().
expect(X, _, 0) ->
    X;
expect(X, Power, Rounds) when Rounds rem 2 =:= 1 ->
    expect(X * Power rem ?MODULUS, Power, Rounds - 1);
expect(X, Power, Rounds) ->
    expect(X, Power * Power rem ?MODULUS, Rounds div 2).
