%% The eNodeB: the twin of `busyhour rrc enb`.
%%
%%     enb (supervisor) -> enb_link (one a connection) -> enb_ue (one a UE)
%%
%% The process that calls run/1 starts the supervisor, and then accepts.
-module(enb).

-behaviour(supervisor).

-export([run/1]).
-export([init/1]).

-spec run(busyhour:args()) -> no_return().
run(#{ip := Host, port := Port, work := Rounds, max_ues := MaxUEs, guard_ms := Guard}) ->
    Listener = listener:open(Host, Port, [{nodelay, true}, {buffer, 65536}, {send_timeout, Guard}, {send_timeout_close, true}]),
    Cell = enb_cell:new(MaxUEs),
    ok = shutdown:on_sigterm(fun() -> stdout:write(enb_cell:summary(Cell)) end),
    {ok, Supervisor} = supervisor:start_link(?MODULE, #{cell => Cell, rounds => Rounds, guard => Guard}),
    listener:serve(Listener, fun(Socket) ->
        {ok, Link} = supervisor:start_child(Supervisor, [Socket]),
        enb_link:take_over(Link, Socket)
    end).

-spec init(enb_link:config()) -> {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init(Config) ->
    Link = #{id => link, start => {enb_link, start_link, [Config]}, restart => temporary},
    {ok, {#{strategy => simple_one_for_one}, [Link]}}.
