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
    {ok, IP} = inet:parse_address(Host),
    Options = [
        binary,
        {ip, IP},
        {active, false},
        {reuseaddr, true},
        {backlog, 4096},
        {nodelay, true},
        {buffer, 65536},
        {send_timeout, Guard},
        {send_timeout_close, true}
    ],
    Listener =
        case gen_tcp:listen(Port, Options) of
            {ok, Socket} -> Socket;
            {error, Why} -> throw({fatal, io_lib:format("cannot listen on ~s: ~s", [address(IP, Port), inet:format_error(Why)])})
        end,
    Cell = enb_cell:new(MaxUEs),
    ok = enb_signals:on_sigterm(fun() -> io:put_chars(enb_cell:summary(Cell)) end),
    {ok, Supervisor} = supervisor:start_link(?MODULE, #{cell => Cell, rounds => Rounds, guard => Guard}),
    {ok, Bound} = inet:port(Listener),
    io:format("listening on ~s~n", [address(IP, Bound)]),
    accept(Listener, Supervisor).

-spec address(inet:ip_address(), inet:port_number()) -> io_lib:chars().
address({_, _, _, _} = IP, Port) -> io_lib:format("~s:~b", [inet:ntoa(IP), Port]);
address(IP, Port) -> io_lib:format("[~s]:~b", [inet:ntoa(IP), Port]).

-spec accept(gen_tcp:socket(), pid()) -> no_return().
accept(Listener, Supervisor) ->
    case gen_tcp:accept(Listener) of
        {ok, Socket} ->
            {ok, Link} = supervisor:start_child(Supervisor, [Socket]),
            enb_link:take_over(Link, Socket);
        {error, _} ->
            %% Out of descriptors, most likely: wait for some to be freed.
            timer:sleep(50)
    end,
    accept(Listener, Supervisor).

-spec init(enb_link:config()) -> {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init(Config) ->
    Link = #{id => link, start => {enb_link, start_link, [Config]}, restart => temporary},
    {ok, {#{strategy => simple_one_for_one}, [Link]}}.
