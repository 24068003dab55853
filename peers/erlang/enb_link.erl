%% One connection. It routes each frame to its UE's process, and writes what they
%% send back.
%%
%% It writes when its mailbox is empty, so that one write carries many frames. It
%% reads again only after that write, so a peer that does not read delays only itself.
-module(enb_link).

-behaviour(gen_server).

-export([start_link/2, take_over/2, send/3]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2, terminate/2]).
-export_type([config/0, ue_id/0]).

-type config() :: #{
    cell := enb_cell:cell(),
    rounds := non_neg_integer(),
    hog_rounds := non_neg_integer(),
    guard := pos_integer()
}.
-type ue_id() :: 0..16#FFFFFFFF.

-record(link, {
    config :: config(),
    socket :: gen_tcp:socket(),
    ues = #{} :: #{ue_id() => pid()},
    partial = <<>> :: binary(),
    output = [] :: iodata(),
    reading = false :: boolean()
}).

-type next() :: {noreply, #link{}} | {noreply, #link{}, 0} | {stop, {shutdown, term()}, #link{}}.

-define(UL_CCCH, 1).

-spec start_link(config(), gen_tcp:socket()) -> gen_server:start_ret().
start_link(Config, Socket) ->
    %% Thousands of UEs write to this mailbox. It is kept off the heap, so that collections skip it.
    gen_server:start_link(?MODULE, {Config, Socket}, [{spawn_opt, [{message_queue_data, off_heap}]}]).

%% Called by the socket's owner, to hand it to the link.
-spec take_over(pid(), gen_tcp:socket()) -> ok.
take_over(Link, Socket) ->
    _ = gen_tcp:controlling_process(Socket, Link),
    gen_server:cast(Link, owner).

%% Encodes in the caller's process, so that UEs can encode in parallel.
-spec send(pid(), ue_id(), rrc:downlink()) -> ok.
send(Link, Id, Message) -> gen_server:cast(Link, {send, frame(Id, rrc:encode(Message))}).

-spec frame(ue_id(), {byte(), binary()}) -> binary().
frame(Id, {Channel, Bytes}) -> <<(5 + byte_size(Bytes)):16, Id:32, Channel, Bytes/binary>>.

-spec init({config(), gen_tcp:socket()}) -> {ok, #link{}}.
init({Config, Socket}) ->
    process_flag(trap_exit, true),
    {ok, #link{config = Config, socket = Socket}}.

-spec handle_call(term(), gen_server:from(), #link{}) -> {reply, ignored, #link{}, 0}.
handle_call(_, _, Link) -> {reply, ignored, Link, 0}.

-spec handle_cast(owner | {send, binary()}, #link{}) -> next().
handle_cast(owner, Link) -> {noreply, Link, 0};
handle_cast({send, Frame}, Link) -> {noreply, queue(Frame, Link), 0}.

-spec handle_info(term(), #link{}) -> next().
handle_info({tcp, _, Data}, #link{partial = Partial} = Link) ->
    {noreply, split(<<Partial/binary, Data/binary>>, Link#link{reading = false}), 0};
handle_info({'EXIT', _, {shutdown, {Outcome, Id, Release}}}, Link) ->
    %% The release is sent only now, because the peer may use the UE's id again as soon as it arrives.
    {noreply, queue(frame(Id, Release), forget(Id, Outcome, Link)), 0};
handle_info({'EXIT', Crashed, _}, #link{ues = UEs} = Link) ->
    Ids = [Id || {Id, Pid} <- maps:to_list(UEs), Pid =:= Crashed],
    {noreply, lists:foldl(fun(Id, Rest) -> forget(Id, failed, Rest) end, Link, Ids), 0};
handle_info(timeout, Link) ->
    case flush(Link) of
        ok -> {noreply, Link#link{output = [], reading = true}};
        {error, Why} -> {stop, {shutdown, Why}, Link}
    end;
handle_info({tcp_closed, _}, Link) ->
    {stop, {shutdown, closed}, Link};
handle_info({tcp_error, _, Why}, Link) ->
    {stop, {shutdown, Why}, Link}.

%% The UEs' processes are linked to this one, and end with it.
-spec terminate(term(), #link{}) -> ok.
terminate(_, #link{config = #{cell := Cell}, ues = UEs}) -> enb_cell:leave(Cell, dropped, map_size(UEs)).

-spec split(binary(), #link{}) -> #link{}.
split(<<Length:16, Frame:Length/binary, Rest/binary>>, Link) -> split(Rest, route(Frame, Link));
split(Partial, Link) -> Link#link{partial = Partial}.

-spec route(binary(), #link{}) -> #link{}.
route(<<Id:32, Channel, Bytes/binary>>, #link{ues = UEs} = Link) ->
    case UEs of
        #{Id := UE} ->
            enb_ue:deliver(UE, Channel, Bytes),
            Link;
        #{} when Channel =:= ?UL_CCCH ->
            first_contact(Id, Bytes, Link);
        #{} ->
            Link
    end;
route(_, Link) ->
    Link.

-spec first_contact(ue_id(), binary(), #link{}) -> #link{}.
first_contact(Id, Bytes, #link{config = #{cell := Cell} = Config, ues = UEs} = Link) ->
    case enb_cell:admit(Cell) of
        true ->
            UE = enb_ue:start_link(Id, Config),
            enb_ue:deliver(UE, ?UL_CCCH, Bytes),
            Link#link{ues = UEs#{Id => UE}};
        false ->
            queue(frame(Id, rrc:encode(rrc:reject())), Link)
    end.

-spec forget(ue_id(), enb_cell:outcome(), #link{}) -> #link{}.
forget(Id, Outcome, #link{config = #{cell := Cell}, ues = UEs} = Link) ->
    enb_cell:leave(Cell, Outcome, 1),
    Link#link{ues = maps:remove(Id, UEs)}.

-spec queue(binary(), #link{}) -> #link{}.
queue(Frame, #link{output = Output} = Link) -> Link#link{output = [Output, Frame]}.

-spec flush(#link{}) -> ok | {error, term()}.
flush(#link{output = [], reading = true}) ->
    ok;
flush(#link{output = [], socket = Socket}) ->
    inet:setopts(Socket, [{active, once}]);
flush(#link{output = Output, socket = Socket} = Link) ->
    case gen_tcp:send(Socket, Output) of
        ok -> flush(Link#link{output = []});
        Error -> Error
    end.
