%% What all links share: admission, and the count of how contexts ended. These
%% are atomics and not a server, which every attach would have to queue for.
-module(enb_cell).

-export([new/1, admit/1, leave/3, summary/1]).
-export_type([cell/0, outcome/0]).

-opaque cell() :: {MaxUEs :: pos_integer(), atomics:atomics_ref()}.
-type outcome() :: attached | rejected | failed | expired | dropped.

-define(ACTIVE, 1).

-spec index(outcome()) -> 2..6.
index(attached) -> 2;
index(rejected) -> 3;
index(failed) -> 4;
index(expired) -> 5;
index(dropped) -> 6.

-spec new(pos_integer()) -> cell().
new(MaxUEs) -> {MaxUEs, atomics:new(6, [])}.

-spec admit(cell()) -> boolean().
admit({MaxUEs, Counts} = Cell) ->
    case atomics:add_get(Counts, ?ACTIVE, 1) =< MaxUEs of
        true ->
            true;
        false ->
            leave(Cell, rejected, 1),
            false
    end.

-spec leave(cell(), outcome(), non_neg_integer()) -> ok.
leave({_, Counts}, Outcome, UEs) ->
    atomics:sub(Counts, ?ACTIVE, UEs),
    atomics:add(Counts, index(Outcome), UEs).

-spec summary(cell()) -> io_lib:chars().
summary({_, Counts}) ->
    Indexes = [index(Outcome) || Outcome <- [attached, rejected, failed, expired, dropped]] ++ [?ACTIVE],
    io_lib:format(
        "~b attached, ~b rejected, ~b failed, ~b expired, ~b dropped, ~b active~n",
        [atomics:get(Counts, Index) || Index <- Indexes]
    ).
