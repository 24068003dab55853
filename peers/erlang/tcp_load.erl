%% The twin of `busyhour tcp load`: a process for each connection. It takes a step
%% for each line of input, and prints its tally. Times are in nanoseconds.
-module(tcp_load).

-export([run/1]).

-record(load, {
    server :: {inet:ip_address(), inet:port_number()},
    nodelay :: boolean(),
    timeout :: pos_integer(), % in milliseconds
    size :: pos_integer(),
    text :: binary(), % requests are windows on it, as in `tcp load`
    expect :: binary() % empty for an echo
}).

-type fault() :: refused | resets | timeouts | wrong.
-type window() :: non_neg_integer().
-type limit() :: integer() | infinity.

-define(WINDOWS, 4093).

-spec run(busyhour:args()) -> ok.
run(#{ip := Host, port := Port, size := Size, expect := Hex, nodelay := NoDelay, timeout_ns := Timeout} = Args) ->
    {ok, IP} = inet:parse_address(Host),
    Expect = busyhour:bytes(Hex),
    Load = #load{
        server = {IP, Port},
        nodelay = NoDelay =:= "true",
        timeout = max(1, Timeout div 1_000_000),
        size = Size,
        text = text(Size, Expect),
        expect = Expect
    },
    obey(open_port({fd, 0, 1}, [in, eof, {line, 80}]), [], Load, Args).

-spec text(pos_integer(), binary()) -> binary().
text(Size, <<>>) ->
    Next = fun(_, X) -> Y = synthetic:work(X, 1), {Y band 255, Y} end,
    list_to_binary(element(1, lists:mapfoldl(Next, 1, lists:seq(1, Size + ?WINDOWS))));
text(Size, _) ->
    binary:part(binary:copy(<<"Ping">>, Size div 4 + 1), 0, Size).

-spec obey(port(), [pid()], #load{}, busyhour:args()) -> ok.
obey(Input, Connections, Load, Args) ->
    receive
        {Input, {data, {eol, Order}}} ->
            Latency = histogram:new(),
            {Asked, Name} = step(Order, Connections, Latency, Load, Args),
            Outcomes = [receive {done, Pid, Outcome} -> {Pid, Outcome} end || _ <- Asked],
            Faults = [
                {Fault, length([Fault || {_, Outcome} <- Outcomes, Outcome =:= Fault])}
             || Fault <- [refused, resets, timeouts, wrong]
            ],
            meter:print_json(maps:from_list([{Name, histogram:pairs(Latency)}, {env, meter:env()} | Faults])),
            obey(Input, [Pid || {Pid, ok} <- Outcomes], Load, Args);
        {Input, eof} ->
            ok
    end.

%% Starts the step on each connection. Returns the connections that will report, and what they time.
-spec step(string(), [pid()], histogram:histogram(), #load{}, busyhour:args()) -> {[pid()], connect_ns | latency_ns}.
step("open", _, Times, Load, #{conns := Count}) ->
    Main = self(),
    {[spawn_link(fun() -> connect(Main, Id, Times, Load) end) || Id <- lists:seq(0, Count - 1)], connect_ns};
step("warm", Connections, Times, _, #{warmup_ns := Warmup}) ->
    tell(Connections, {talk, infinity, now_ns() + Warmup, Times});
step("talk", Connections, Times, _, #{requests := 0, duration_ns := Duration}) ->
    tell(Connections, {talk, infinity, now_ns() + Duration, Times});
step("talk", Connections, Times, _, #{requests := Requests}) ->
    tell(Connections, {talk, Requests, infinity, Times});
step("close", Connections, _, _, _) ->
    tell(Connections, close).

-spec tell([pid()], close | {talk, limit(), limit(), histogram:histogram()}) -> {[pid()], latency_ns}.
tell(Connections, Order) ->
    lists:foreach(fun(Pid) -> Pid ! Order end, Connections),
    {Connections, latency_ns}.

-spec connect(pid(), non_neg_integer(), histogram:histogram(), #load{}) -> ok.
connect(Main, Id, Times, #load{server = {IP, Port}, nodelay = NoDelay, timeout = Timeout} = Load) ->
    Start = now_ns(),
    case gen_tcp:connect(IP, Port, [binary, {active, true}, {nodelay, NoDelay}], Timeout) of
        {ok, Socket} ->
            histogram:add(Times, now_ns() - Start),
            hold(Main, Socket, Id * 61 rem ?WINDOWS, Load);
        {error, timeout} ->
            report(Main, timeouts);
        {error, _} ->
            report(Main, refused)
    end.

%% Reports that a step went well, and waits for the next.
-spec hold(pid(), gen_tcp:socket(), window(), #load{}) -> ok.
hold(Main, Socket, Window, Load) ->
    report(Main, ok),
    receive
        {talk, Requests, End, Times} ->
            case talk(Socket, Window, Requests, now_ns(), End, Times, Load) of
                {ok, Next} -> hold(Main, Socket, Next, Load);
                Fault -> report(Main, Fault)
            end;
        close ->
            gen_tcp:close(Socket),
            report(Main, closed)
    end.

-spec report(pid(), ok | closed | fault()) -> ok.
report(Main, Outcome) ->
    Main ! {done, self(), Outcome},
    ok.

-spec talk(gen_tcp:socket(), window(), limit(), integer(), limit(), histogram:histogram(), #load{}) ->
    {ok, window()} | resets | timeouts | wrong.
talk(_, Window, Left, Start, End, _, _) when Left =:= 0; Start >= End ->
    {ok, Window};
talk(Socket, Window, Left, Start, End, Times, Load) ->
    {Request, Reply} = exchange(Window, Load),
    case gen_tcp:send(Socket, Request) =:= ok andalso await(Socket, Reply, Load#load.timeout) of
        ok ->
            Now = now_ns(),
            histogram:add(Times, Now - Start),
            talk(Socket, (Window + 1) rem ?WINDOWS, one_fewer(Left), Now, End, Times, Load);
        false ->
            resets;
        Fault ->
            Fault
    end.

-spec exchange(window(), #load{}) -> {Request :: binary(), Reply :: binary()}.
exchange(Window, #load{text = Text, size = Size, expect = <<>>}) ->
    Request = binary_part(Text, Window, Size),
    {Request, Request};
exchange(_, #load{text = Text, expect = Expect}) ->
    {Text, Expect}.

%% Checks each part of a reply as it arrives.
-spec await(gen_tcp:socket(), binary(), pos_integer()) -> ok | resets | timeouts | wrong.
await(_, <<>>, _) ->
    ok;
await(Socket, Wanted, Timeout) ->
    receive
        {tcp, Socket, Data} ->
            case Wanted of
                <<Data:(byte_size(Data))/binary, Rest/binary>> -> await(Socket, Rest, Timeout);
                _ -> wrong
            end;
        {tcp_closed, Socket} ->
            resets;
        {tcp_error, Socket, _} ->
            resets
    after Timeout -> timeouts
    end.

-spec one_fewer(limit()) -> limit().
one_fewer(infinity) -> infinity;
one_fewer(N) -> N - 1.

-spec now_ns() -> integer().
now_ns() -> erlang:monotonic_time(nanosecond).
