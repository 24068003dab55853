%% Ends the node promptly on SIGTERM. The default handler takes a second over it.
-module(shutdown).

-behaviour(gen_event).

-export([on_sigterm/1]).
-export([init/1, handle_event/2, handle_call/2]).

-type last_words() :: fun(() -> ok).

-spec on_sigterm(last_words()) -> ok | {error, term()}.
on_sigterm(LastWords) ->
    gen_event:swap_handler(erl_signal_server, {erl_signal_handler, []}, {?MODULE, LastWords}).

-spec init({last_words(), term()}) -> {ok, last_words()}.
init({LastWords, _}) -> {ok, LastWords}.

-spec handle_event(atom(), last_words()) -> {ok, last_words()}.
handle_event(sigterm, LastWords) ->
    LastWords(),
    halt(0);
handle_event(_, LastWords) ->
    {ok, LastWords}.

-spec handle_call(term(), last_words()) -> {ok, ok, last_words()}.
handle_call(_, LastWords) -> {ok, ok, LastWords}.
