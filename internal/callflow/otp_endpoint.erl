%% A gateway or a controller on OTP's megaco application, bound to loopback: the twin of callflow.go,
%% which describes its arguments, its commands and the calls.
-module(otp_endpoint).

-export([main/1]).
-export([handle_connect/3, handle_disconnect/4, handle_syntax_error/4, handle_message_error/4]).
-export([handle_trans_request/4, handle_trans_reply/5, handle_trans_ack/5, handle_unexpected_trans/4]).
-export([handle_trans_request_abort/5, handle_segment_reply/6]).

%% Debian has megaco's headers in another package, so its records are tuples here.
-define(NONE, asn1_NOVALUE).
-define(LOOPBACK, {127, 0, 0, 1}).
-define(CHOOSE, 16#FFFFFFFE).
-define(ALL, 16#FFFFFFFF).
-define(AUDITED_CONTEXTS, 100).

-type action() :: tuple().

-spec main([string()]) -> no_return().
main([Role, Network, Encoding, Tuning, Port | Messages]) ->
    ok = megaco:start(),
    [persistent_term:put({?MODULE, Name}, parse(Message))
     || {Name, Message} <- lists:zip([add, added, modify, modified, subtract, subtracted, audit, audited], Messages)],
    contexts = ets:new(contexts, [named_table, public]),
    persistent_term:put({?MODULE, created}, atomics:new(1, [])),
    Mid = {deviceName, Role},
    {Module, Config} = codec(Encoding),
    ok = megaco:start_user(Mid, [
        {user_mod, ?MODULE}, {user_args, [Role]}, {protocol_version, 3}, {strict_version, false},
        {encoding_mod, Module}, {encoding_config, Config}, {send_mod, transport(Network)}
        | timers(Tuning) ++ segments(Role, Tuning)
    ]),
    Handle = megaco:user_info(Mid, receive_handle),
    Options = [{receive_handle, Handle}, {serialize, Tuning =:= "serial"}],
    {ok, Supervisor} = (transport(Network)):start_transport(),
    case Role of
        "gateway" -> register_with(Handle, dial(Network, Supervisor, list_to_integer(Port), Options));
        "controller" -> io:format("~b~n", [listen(Network, Supervisor, Options)])
    end,
    serve_commands().

-spec codec(string()) -> {module(), list()}.
codec("text") ->
    {megaco_compact_text_encoder, []};
codec("flex") ->
    {ok, Scanner} = megaco_flex_scanner:start(),
    {megaco_compact_text_encoder, [{flex, Scanner}]};
codec("ber") ->
    {megaco_ber_encoder, []}.

-spec transport(string()) -> megaco_udp | megaco_tcp.
transport("udp") -> megaco_udp;
transport("tcp") -> megaco_tcp.

-spec timers(string()) -> [{atom(), term()}].
timers("lossy") ->
    Repeat = {megaco_incr_timer, 100, 1, 0, 600},
    [{request_timer, Repeat}, {long_request_timer, Repeat}, {long_request_resend, true},
     {reply_timer, 120000}, {auto_ack, true}];
timers(_) ->
    [].

%% Only a gateway sends segments. With these options OTP cannot encode a reply of version 1,
%% and a controller needs one to answer a registration.
-spec segments(string(), string()) -> [{atom(), term()}].
segments("gateway", "lossy") -> [{segment_send, infinity}, {max_pdu_size, 1000}];
segments(_, _) -> [].

-spec parse(string()) -> action().
parse(Text) ->
    {ok, {'MegacoMessage', _, {'Message', _, _, {transactions, [{_, Transaction}]}}}} =
        megaco_compact_text_encoder:decode_message([], dynamic, list_to_binary(Text)),
    case Transaction of
        {'TransactionRequest', _, [Action]} -> Action;
        {'TransactionReply', _, _, {actionReplies, [Action]}, _, _} -> Action
    end.

-spec action(atom(), non_neg_integer()) -> action().
action(Name, Context) -> setelement(2, persistent_term:get({?MODULE, Name}), Context).

-spec udp_options() -> {udp_options, list()}.
udp_options() -> {udp_options, [{ip, ?LOOPBACK}, {recbuf, 4 bsl 20}, {buffer, 65536}]}.

-spec listen(string(), pid(), list()) -> inet:port_number().
listen("udp", Supervisor, Options) ->
    {ok, Socket, _} = megaco_udp:open(Supervisor, [{port, 0}, udp_options() | Options]),
    {ok, Port} = inet:port(Socket),
    Port;
listen("tcp", Supervisor, Options) ->
    ok = megaco_tcp:listen(Supervisor, [{port, 0}, {tcp_options, [{ip, ?LOOPBACK}, {nodelay, true}]} | Options]),
    %% megaco does not say which port it got, but that is the only socket.
    [Socket] = [P || P <- erlang:ports(), erlang:port_info(P, name) =:= {name, "tcp_inet"}],
    {ok, Port} = inet:port(Socket),
    Port.

-spec dial(string(), pid(), inet:port_number(), list()) -> {term(), pid()}.
dial("udp", Supervisor, Port, Options) ->
    {ok, Socket, Control} = megaco_udp:open(Supervisor, [{port, 0}, udp_options() | Options]),
    {megaco_udp:create_send_handle(Socket, ?LOOPBACK, Port), Control};
dial("tcp", Supervisor, Port, Options) ->
    {ok, Socket, Control} =
        megaco_tcp:connect(Supervisor, [{host, ?LOOPBACK}, {port, Port}, {tcp_options, [{nodelay, true}]} | Options]),
    {Socket, Control}.

%% Offers version 3 in a message of version 1, and prints the version of the reply.
-spec register_with(term(), {term(), pid()}) -> ok.
register_with(Handle, {SendHandle, Control}) ->
    {ok, Connection} = megaco:connect(Handle, {deviceName, "controller"}, SendHandle, Control),
    Restart = {'ServiceChangeParm', restart, ?NONE, 3, ?NONE, ["901"], ?NONE, ?NONE, ?NONE, ?NONE},
    Command = {serviceChangeReq, {'ServiceChangeRequest', [{megaco_term_id, false, ["root"]}], Restart}},
    Request = {'ActionRequest', 0, ?NONE, ?NONE, [{'CommandRequest', Command, ?NONE, ?NONE}]},
    {1, {ok, [{'ActionReply', 0, ?NONE, _, [{serviceChangeReply, {_, _, {serviceChangeResParms, Result}}}]}]}} =
        megaco:call(Connection, [Request], [{protocol_version, 1}]),
    io:format("version ~b~n", [element(4, Result)]).

-spec serve_commands() -> no_return().
serve_commands() ->
    case io:get_line("") of
        Line when is_list(Line) ->
            io:format("~s~n", [command(string:lexemes(Line, " \n"))]),
            serve_commands();
        _ ->
            halt()
    end.

-spec command([string()]) -> io_lib:chars().
command(["contexts"]) ->
    io_lib:format("~b created, ~b left", [atomics:get(persistent_term:get({?MODULE, created}), 1), ets:info(contexts, size)]);
command(["call", Callers, Each]) ->
    [Gateway] = megaco:system_info(connections),
    Monitors = [spawn_monitor(fun() -> calls(Gateway, list_to_integer(Each)) end) || _ <- lists:seq(1, list_to_integer(Callers))],
    Ends = [receive {'DOWN', Monitor, process, _, Reason} -> Reason end || {_, Monitor} <- Monitors],
    io_lib:format("~b failed", [length([Reason || Reason <- Ends, Reason =/= normal])]);
command(["audit"]) ->
    [Gateway] = megaco:system_info(connections),
    {3, {ok, Segments}} = megaco:call(Gateway, [action(audit, ?ALL)], []),
    io_lib:format("~b audited", [lists:sum([length(Actions) || {_, Actions} <- Segments])]).

-spec calls(term(), non_neg_integer()) -> ok.
calls(_, 0) ->
    ok;
calls(Gateway, N) ->
    Context = call(Gateway, action(add, ?CHOOSE)),
    Context = call(Gateway, action(modify, Context)),
    Context = call(Gateway, action(subtract, Context)),
    calls(Gateway, N - 1).

-spec call(term(), action()) -> non_neg_integer().
call(Gateway, Action) ->
    {3, {ok, [{'ActionReply', Context, ?NONE, _, [_ | _]}]}} = megaco:call(Gateway, [Action], []),
    Context.

-spec handle_trans_request(term(), pos_integer(), [action()], string()) -> {discard_ack, [action()]}.
handle_trans_request(_, _, [{'ActionRequest', Context, _, _, [{'CommandRequest', {Verb, _}, _, _} | _]}], _) ->
    {discard_ack, execute(Verb, Context)}.

-spec execute(atom(), non_neg_integer()) -> [action()].
execute(serviceChangeReq, 0) ->
    Result = {serviceChangeResParms, {'ServiceChangeResParm', ?NONE, ?NONE, 3, ?NONE, ?NONE}},
    [{'ActionReply', 0, ?NONE, ?NONE, [{serviceChangeReply, {'ServiceChangeReply', [{megaco_term_id, false, ["root"]}], Result}}]}];
execute(auditValueRequest, ?ALL) ->
    timer:sleep(500),
    [action(audited, Context) || Context <- lists:seq(1, ?AUDITED_CONTEXTS)];
execute(addReq, ?CHOOSE) ->
    Context = atomics:add_get(persistent_term:get({?MODULE, created}), 1, 1),
    true = ets:insert(contexts, {Context}),
    [action(added, Context)];
execute(modReq, Context) ->
    if_known(ets:lookup(contexts, Context), modified, Context);
execute(subtractReq, Context) ->
    if_known(ets:take(contexts, Context), subtracted, Context).

-spec if_known(list(), atom(), non_neg_integer()) -> [action()].
if_known([_], Name, Context) -> [action(Name, Context)];
if_known([], _, Context) -> [{'ActionReply', Context, {'ErrorDescriptor', 411, ?NONE}, ?NONE, []}].

-spec handle_connect(term(), term(), string()) -> ok.
handle_connect(_, _, _) -> ok.

-spec handle_disconnect(term(), term(), term(), string()) -> ok.
handle_disconnect(_, _, _, _) -> ok.

%% Neither end has a reason to send what does not parse, or to complain of a message.
-spec handle_syntax_error(term(), term(), term(), string()) -> no_return().
handle_syntax_error(_, _, Error, Role) -> fail(Role, Error).

-spec handle_message_error(term(), term(), term(), string()) -> no_return().
handle_message_error(_, _, Error, Role) -> fail(Role, Error).

-spec fail(string(), term()) -> no_return().
fail(Role, Error) ->
    io:format(standard_error, "~s: ~p~n", [Role, Error]),
    halt(1).

-spec handle_trans_reply(term(), term(), term(), term(), string()) -> ok.
handle_trans_reply(_, _, _, _, _) -> ok.

-spec handle_trans_ack(term(), term(), term(), term(), string()) -> ok.
handle_trans_ack(_, _, _, _, _) -> ok.

-spec handle_unexpected_trans(term(), term(), term(), string()) -> ok.
handle_unexpected_trans(_, _, _, _) -> ok.

-spec handle_trans_request_abort(term(), term(), term(), term(), string()) -> ok.
handle_trans_request_abort(_, _, _, _, _) -> ok.

-spec handle_segment_reply(term(), term(), term(), term(), term(), string()) -> ok.
handle_segment_reply(_, _, _, _, _, _) -> ok.
