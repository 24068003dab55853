%% An idle subscriber, which holds its usage records. See enb_heap.
-module(enb_subscriber).

-behaviour(gen_server).

-export([start_link/1, sum/1]).
-export([init/1, handle_call/3, handle_cast/2]).

%% With its list cell, a record takes eight words.
-type usage() :: {integer(), integer(), integer(), integer(), integer()}.

-define(RECORDS, 128).

-spec start_link(non_neg_integer()) -> gen_server:start_ret().
start_link(Id) -> gen_server:start_link(?MODULE, Id, []).

-spec sum(pid()) -> integer().
sum(Subscriber) -> gen_server:call(Subscriber, sum, infinity).

-spec init(non_neg_integer()) -> {ok, [usage()]}.
init(Id) -> {ok, [{Id, Id + N, Id + 2 * N, Id + 3 * N, Id + 4 * N} || N <- lists:seq(0, ?RECORDS - 1)]}.

-spec handle_call(sum, gen_server:from(), [usage()]) -> {reply, integer(), [usage()]}.
handle_call(sum, _, Records) ->
    {reply, lists:foldl(fun({A, B, C, D, E}, Sum) -> Sum + A + B + C + D + E end, 0, Records), Records}.

-spec handle_cast(term(), [usage()]) -> {noreply, [usage()]}.
handle_cast(_, Records) -> {noreply, Records}.
