%% A histogram that keeps the leading ten bits of each value. Many processes may add to it at once.
-module(histogram).

-export([new/0, add/2, pairs/1]).
-export_type([histogram/0]).

-opaque histogram() :: counters:counters_ref().

%% 512 buckets for each doubling, which in nanoseconds reaches past a day.
-define(BUCKETS, (39 * 512)).

-spec new() -> histogram().
new() -> counters:new(?BUCKETS, []).

-spec add(histogram(), non_neg_integer()) -> ok.
add(Histogram, Value) -> counters:add(Histogram, 1 + min(index(Value, 0), ?BUCKETS - 1), 1).

-spec index(non_neg_integer(), non_neg_integer()) -> non_neg_integer().
index(Value, Shift) when Value < 1024 -> Shift * 512 + Value;
index(Value, Shift) -> index(Value bsr 1, Shift + 1).

%% Returns [[Value, Count], ...], as the lab reads it.
-spec pairs(histogram()) -> [[integer()]].
pairs(Histogram) ->
    [[middle(I), Count] || I <- lists:seq(0, ?BUCKETS - 1), Count <- [counters:get(Histogram, I + 1)], Count > 0].

-spec middle(non_neg_integer()) -> integer().
middle(Index) ->
    Shift = max(0, Index div 512 - 1),
    ((Index - Shift * 512) bsl Shift) + (1 bsl Shift) div 2.
