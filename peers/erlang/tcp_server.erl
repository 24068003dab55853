%% The twin of `busyhour tcp serve --engine goroutine`: a process for each connection.
-module(tcp_server).

-export([run/1]).

-record(server, {
    reply :: binary(), % empty for an echo
    size :: pos_integer(),
    traffic :: counters:counters_ref(),
    crowd :: atomics:atomics_ref()
}).

-define(RECEIVED, 1).
-define(SENT, 2).

-define(CONNECTIONS, 1).
-define(OPEN, 2).
-define(PEAK, 3).

%% How many messages a socket may deliver before it is asked again. This limits the
%% memory that we use for a client that does not read.
-define(CREDIT, 64).

-spec run(busyhour:args()) -> no_return().
run(#{ip := Host, port := Port, reply := Reply, size := Size, nodelay := NoDelay}) ->
    Server = #server{
        reply = busyhour:bytes(Reply),
        size = Size,
        traffic = counters:new(2, [write_concurrency]),
        crowd = atomics:new(3, [])
    },
    %% Without exit_on_close, a client that half-closes still gets its replies.
    Listener = listener:open(Host, Port, [{nodelay, NoDelay =:= "true"}, {exit_on_close, false}]),
    ok = shutdown:on_sigterm(fun() -> stdout:write(summary(Server)) end),
    listener:serve(Listener, fun(Socket) -> hand_over(Socket, Server) end).

-spec hand_over(gen_tcp:socket(), #server{}) -> ok.
hand_over(Socket, #server{crowd = Crowd} = Server) ->
    %% Only this process raises the peak, so there is no race for it.
    atomics:add(Crowd, ?CONNECTIONS, 1),
    atomics:put(Crowd, ?PEAK, max(atomics:add_get(Crowd, ?OPEN, 1), atomics:get(Crowd, ?PEAK))),
    Handler = spawn(fun() ->
        receive
            owner -> listen_on(Socket, 0, Server)
        end,
        atomics:sub(Crowd, ?OPEN, 1),
        gen_tcp:close(Socket)
    end),
    _ = gen_tcp:controlling_process(Socket, Handler),
    Handler ! owner,
    ok.

-spec listen_on(gen_tcp:socket(), non_neg_integer(), #server{}) -> ok.
listen_on(Socket, Partial, Server) ->
    case inet:setopts(Socket, [{active, ?CREDIT}]) of
        ok -> converse(Socket, Partial, Server);
        {error, _} -> ok
    end.

-spec converse(gen_tcp:socket(), non_neg_integer(), #server{}) -> ok.
converse(Socket, Partial, #server{traffic = Traffic} = Server) ->
    receive
        {tcp, Socket, Data} ->
            counters:add(Traffic, ?RECEIVED, byte_size(Data)),
            {Answer, Rest} = answer(Data, Partial, Server),
            case gen_tcp:send(Socket, Answer) of
                ok ->
                    counters:add(Traffic, ?SENT, iolist_size(Answer)),
                    converse(Socket, Rest, Server);
                {error, _} ->
                    ok
            end;
        {tcp_passive, Socket} ->
            listen_on(Socket, Partial, Server);
        {tcp_closed, Socket} ->
            ok;
        {tcp_error, Socket, _} ->
            ok
    end.

%% Returns what to send, and how much of the next request has arrived.
-spec answer(binary(), non_neg_integer(), #server{}) -> {iodata(), non_neg_integer()}.
answer(Data, _, #server{reply = <<>>}) ->
    {Data, 0};
answer(Data, Partial, #server{reply = Reply, size = Size}) ->
    Total = Partial + byte_size(Data),
    {lists:duplicate(Total div Size, Reply), Total rem Size}.

-spec summary(#server{}) -> io_lib:chars().
summary(#server{traffic = Traffic, crowd = Crowd}) ->
    io_lib:format("~b connections, ~b bytes received, ~b bytes sent, peak concurrency ~b~n", [
        atomics:get(Crowd, ?CONNECTIONS),
        counters:get(Traffic, ?RECEIVED),
        counters:get(Traffic, ?SENT),
        atomics:get(Crowd, ?PEAK)
    ]).
