%% The eNodeB: the twin of `busyhour rrc enb`.
%%
%%     enb (supervisor) -> enb_link (one per connection) -> enb_ue (one per UE)
%%     enb_heap -> enb_subscriber (one per idle subscriber), if a live heap is asked for
%%
%% The process that calls run/1 starts the supervisor, and then accepts connections.
-module(enb).

-behaviour(supervisor).

-export([run/1]).
-export([init/1]).

-spec run(busyhour:args()) -> no_return().
run(#{ip := Host, port := Port, work := Rounds, hog_work := HogRounds, max_ues := MaxUEs, guard_ms := Guard} = Args) ->
    Listener = listener:open(Host, Port, [{nodelay, true}, {buffer, 65536}, {send_timeout, Guard}, {send_timeout_close, true}]),
    Cell = enb_cell:new(MaxUEs),
    Heaps = start_heap(Args),
    ok = shutdown:on_sigterm(fun() -> stdout:write([enb_cell:summary(Cell) | lists:map(fun enb_heap:summary/1, Heaps)]) end),
    Config = #{cell => Cell, rounds => Rounds, hog_rounds => HogRounds, guard => Guard},
    {ok, Supervisor} = supervisor:start_link(?MODULE, Config),
    listener:serve(Listener, fun(Socket) ->
        {ok, Link} = supervisor:start_child(Supervisor, [Socket]),
        enb_link:take_over(Link, Socket)
    end).

-spec start_heap(busyhour:args()) -> [pid()].
start_heap(#{subscribers := 0}) ->
    [];
start_heap(#{subscribers := Subscribers, collect_ms := Period}) ->
    {ok, Heap} = enb_heap:start_link(Subscribers, Period),
    [Heap].

-spec init(enb_link:config()) -> {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init(Config) ->
    Link = #{id => link, start => {enb_link, start_link, [Config]}, restart => temporary},
    {ok, {#{strategy => simple_one_for_one}, [Link]}}.
