%% The eNodeB's long-lived state: idle subscribers, each a process with a heap of
%% its own. An attach never reads it. It is there for the collector to work on.
%%
%% Once per period, this server forces a collection of each subscriber in turn.
%% Without that, idle processes would never be collected.
-module(enb_heap).

-behaviour(gen_server).

-export([start_link/2, summary/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-record(heap, {
    subscribers :: [pid()],
    period :: pos_integer(),
    collections = 0 :: non_neg_integer()
}).

-spec start_link(pos_integer(), PeriodMs :: pos_integer()) -> gen_server:start_ret().
start_link(Subscribers, Period) -> gen_server:start_link(?MODULE, {Subscribers, Period}, []).

%% Gives the sum of all counters, which shows that the whole heap was still live.
-spec summary(pid()) -> io_lib:chars().
summary(Heap) -> gen_server:call(Heap, summary, infinity).

-spec init({pos_integer(), pos_integer()}) -> {ok, #heap{}}.
init({Count, Period}) ->
    Subscribers = [Pid || Id <- lists:seq(0, Count - 1), {ok, Pid} <- [enb_subscriber:start_link(Id)]],
    _ = erlang:send_after(Period, self(), collect),
    {ok, #heap{subscribers = Subscribers, period = Period}}.

-spec handle_call(summary, gen_server:from(), #heap{}) -> {reply, io_lib:chars(), #heap{}}.
handle_call(summary, _, #heap{subscribers = Subscribers, collections = Collections} = Heap) ->
    Sum = lists:sum([enb_subscriber:sum(Pid) || Pid <- Subscribers]),
    Format = "~b idle subscribers with checksum ~b, collected ~b times~n",
    {reply, io_lib:format(Format, [length(Subscribers), Sum, Collections]), Heap}.

-spec handle_cast(term(), #heap{}) -> {noreply, #heap{}}.
handle_cast(_, Heap) -> {noreply, Heap}.

%% The timer is set first, so a collection that takes longer is followed at once by the next.
-spec handle_info(collect, #heap{}) -> {noreply, #heap{}}.
handle_info(collect, #heap{subscribers = Subscribers, period = Period, collections = Collections} = Heap) ->
    _ = erlang:send_after(Period, self(), collect),
    lists:foreach(fun erlang:garbage_collect/1, Subscribers),
    {noreply, Heap#heap{collections = Collections + 1}}.
