%% Times Erlang/OTP's asn1 for the comparison.
%%
%% Each line of input is "decode|encode Module Type Iterations Hex". The answer
%% is the nanoseconds that so many took and the message encoded again, or "error".
-module(otp_peer).
-export([compile/1, serve/0]).

%% Compiles every module of a specification into the current folder.
-spec compile([string()]) -> no_return().
compile([Rule, Folder]) ->
    Options = [list_to_atom(Rule), {i, Folder}, {outdir, "."}],
    Results = [asn1ct:compile(File, Options) || File <- filelib:wildcard(filename:join(Folder, "*.asn"))],
    halt(length([failed || Result <- Results, Result =/= ok])).

-spec serve() -> no_return().
serve() ->
    case io:get_line("") of
        Line when is_list(Line) ->
            io:format("~s~n", [in_own_process(string:lexemes(Line, " \n"))]),
            serve();
        _ ->
            halt(0)
    end.

%% A process of its own gives each sample the heap that a new one has.
-spec in_own_process([string()]) -> iodata().
in_own_process(Request) ->
    Parent = self(),
    {Pid, Monitor} = spawn_monitor(fun() -> Parent ! {self(), answer(Request)} end),
    receive
        {Pid, Answer} ->
            demonitor(Monitor, [flush]),
            Answer;
        {'DOWN', Monitor, process, Pid, _} ->
            "error"
    end.

-spec answer([string()]) -> iodata().
answer([Operation, ModuleName, TypeName, Iterations, Hex]) ->
    {Module, Type} = {list_to_atom(ModuleName), list_to_atom(TypeName)},
    Bytes = binary:decode_hex(list_to_binary(Hex)),
    case Module:decode(Type, Bytes) of
        {ok, Value} ->
            {ok, Again} = Module:encode(Type, Value),
            {Function, Input} =
                case Operation of
                    "decode" -> {fun Module:decode/2, Bytes};
                    "encode" -> {fun Module:encode/2, Value}
                end,
            Start = erlang:monotonic_time(nanosecond),
            repeat(list_to_integer(Iterations), Function, Type, Input),
            [integer_to_list(erlang:monotonic_time(nanosecond) - Start), " ", binary:encode_hex(Again)];
        {error, _} ->
            "error"
    end.

-spec repeat(non_neg_integer(), fun((atom(), term()) -> {ok, term()}), atom(), term()) -> ok.
repeat(0, _, _, _) ->
    ok;
repeat(N, Function, Type, Input) ->
    {ok, _} = Function(Type, Input),
    repeat(N - 1, Function, Type, Input).
