%% The downlink RRC messages, with the contents that docs/attach.md gives them,
%% and the decoding of the uplink messages.
-module(rrc).

-export([decode/2, encode/1, carriers/1]).
-export([reject/0, setup/2, security_mode/3, enquiry/1, reconfiguration/4, release/2]).
-export([neighbour_list/1]).
-export_type([downlink/0]).

-include("RRC.hrl").

-define(UL_CCCH, 1).
-define(DL_CCCH, 2).
-define(UL_DCCH, 3).
-define(DL_DCCH, 4).

-type downlink() :: #'DL-CCCH-Message'{} | #'DL-DCCH-Message'{}.
-type transaction() :: 0..3.
-type identity() :: non_neg_integer().

%% Returns the alternative that a message holds.
-spec decode(byte(), binary()) -> {atom(), term()} | malformed.
decode(?UL_CCCH, Bytes) -> unwrap('RRC':decode('UL-CCCH-Message', Bytes));
decode(?UL_DCCH, Bytes) -> unwrap('RRC':decode('UL-DCCH-Message', Bytes));
decode(_, _) -> malformed.

-spec unwrap({ok | error, term()}) -> {atom(), term()} | malformed.
unwrap({ok, {_, {c1, Alternative}}}) -> Alternative;
unwrap(_) -> malformed.

-spec encode(downlink()) -> {Channel :: ?DL_CCCH | ?DL_DCCH, binary()}.
encode(#'DL-CCCH-Message'{} = Message) -> {?DL_CCCH, encode('DL-CCCH-Message', Message)};
encode(#'DL-DCCH-Message'{} = Message) -> {?DL_DCCH, encode('DL-DCCH-Message', Message)}.

-spec encode('DL-CCCH-Message' | 'DL-DCCH-Message', downlink()) -> binary().
encode(Type, Message) ->
    {ok, Bytes} = 'RRC':encode(Type, Message),
    Bytes.

%% Reads a UE's capability, and returns the carriers that it is to measure: those
%% of its first three bands that this network has.
-spec carriers(binary()) -> [non_neg_integer()].
carriers(Capability) ->
    Network = #{1 => 300, 3 => 1575, 7 => 3100, 8 => 3625, 20 => 6300, 28 => 9435, 38 => 38000, 40 => 39150},
    case 'RRC':decode('EUTRA-Capability', Capability) of
        {ok, #'EUTRA-Capability'{bands = Bands, gaps = Gaps}} when length(Gaps) =:= length(Bands) ->
            Square = lists:all(fun(#'BandGaps'{needed = Row}) -> length(Row) =:= length(Bands) end, Gaps),
            lists:sublist([map_get(N, Network) || Square, #'Band'{number = N} <- Bands, is_map_key(N, Network)], 3);
        _ ->
            []
    end.

-spec common({atom(), tuple()}) -> downlink().
common(Alternative) -> #'DL-CCCH-Message'{message = {c1, Alternative}}.

-spec dedicated({atom(), tuple()}) -> downlink().
dedicated(Alternative) -> #'DL-DCCH-Message'{message = {c1, Alternative}}.

-spec reject() -> downlink().
reject() -> common({connectionReject, #'ConnectionReject'{form = {r8, #'RejectIEs'{waitTime = 1}}}}).

-spec setup(transaction(), identity()) -> downlink().
setup(Transaction, Identity) ->
    Shared = #'SharedChannel'{transmissions = 3, periodicBSR = 3, retransmitBSR = 0, ttiBundling = false},
    Request = #'SchedulingRequest'{resource = Identity rem 2048, timing = Identity rem 158, attempts = 4},
    Radio = #'RadioConfig'{
        signallingBearers = [#'SignallingBearer'{id = 1, rlc = {given, rlc()}, channel = {default, 'NULL'}}],
        mac = {given, #'MAC-Config'{sharedChannel = Shared, alignmentTimer = 7}},
        physical = #'PhysicalConfig'{
            pdschPower = 4,
            pusch = #'PUSCH-Offsets'{ack = 9, rank = 6, cqi = 6},
            schedulingRequest = {setup, Request}
        }
    },
    common({connectionSetup, #'ConnectionSetup'{transaction = Transaction, form = {r8, #'SetupIEs'{radio = Radio}}}}).

-spec rlc() -> {acknowledged, #'AcknowledgedMode'{}}.
rlc() ->
    {acknowledged, #'AcknowledgedMode'{
        pollRetransmit = 8, pollPDUs = 7, pollBytes = 14, retransmissions = t4, reordering = 7, statusProhibit = 0
    }}.

-spec security_mode(transaction(), atom(), atom()) -> downlink().
security_mode(Transaction, Ciphering, Integrity) ->
    IEs = #'SecurityModeIEs'{algorithms = #'Algorithms'{ciphering = Ciphering, integrity = Integrity}},
    dedicated({securityModeCommand, #'SecurityModeCommand'{transaction = Transaction, form = {r8, IEs}}}).

-spec enquiry(transaction()) -> downlink().
enquiry(Transaction) ->
    IEs = #'EnquiryIEs'{technologies = [eutra]},
    dedicated({capabilityEnquiry, #'CapabilityEnquiry'{transaction = Transaction, form = {r8, IEs}}}).

-spec reconfiguration(transaction(), identity(), [non_neg_integer()], binary()) -> downlink().
reconfiguration(Transaction, Identity, Carriers, Nas) ->
    Bearer = #'DataBearer'{
        epsBearer = 5,
        id = 1,
        pdcp = #'PDCP-Config'{discardTimer = 7, statusReport = true, compression = {none, 'NULL'}},
        rlc = rlc(),
        channelId = 3,
        channel = #'ChannelConfig'{uplink = #'UplinkChannel'{priority = 11, bitRate = 1, bucket = 1, group = 3}}
    },
    Radio = #'RadioConfig'{
        signallingBearers = [#'SignallingBearer'{id = 2, rlc = {default, 'NULL'}, channel = {default, 'NULL'}}],
        dataBearers = [Bearer]
    },
    Measurement = measurement(Identity, [{Carrier, 4} || Carrier <- Carriers]),
    reconfiguration(Transaction, #'ReconfigurationIEs'{measurement = Measurement, nas = [Nas], radio = Radio}).

-spec reconfiguration(transaction(), #'ReconfigurationIEs'{}) -> downlink().
reconfiguration(Transaction, IEs) ->
    dedicated({reconfiguration, #'Reconfiguration'{transaction = Transaction, form = {r8, IEs}}}).

%% Builds a reconfiguration with the given number of neighbour cells, 32 per carrier.
-spec neighbour_list(1..1024) -> downlink().
neighbour_list(Cells) ->
    Frequencies = [{1200 + First div 32, min(32, Cells - First)} || First <- lists:seq(0, Cells - 1, 32)],
    reconfiguration(0, #'ReconfigurationIEs'{measurement = measurement(0, Frequencies)}).

-spec measurement(identity(), [{Carrier :: integer(), Cells :: integer()}]) -> #'MeasurementConfig'{}.
measurement(Identity, Frequencies) ->
    #'MeasurementConfig'{
        objects = [
            #'MeasurementObject'{id = Id, target = {eutra, frequency(Identity, Carrier, Cells)}}
         || {Id, {Carrier, Cells}} <- lists:enumerate(Frequencies)
        ]
    }.

-spec frequency(identity(), integer(), integer()) -> #'Frequency'{}.
frequency(Identity, Carrier, Cells) ->
    #'Frequency'{
        carrier = Carrier,
        bandwidth = rb100,
        antennaPort1 = true,
        neighbourConfig = <<1:2>>,
        cells = [
            #'Neighbour'{index = I, cell = (Identity + Carrier + 7 * I) rem 504, offset = 12 + I rem 7}
         || I <- lists:seq(1, Cells)
        ]
    }.

%% A release that ends an attach sends the UE to a carrier of band 3, chosen by
%% the checksum of the synthetic work. One that gives up on it does not.
-spec release(transaction(), Checksum :: non_neg_integer() | abort) -> downlink().
release(Transaction, Checksum) ->
    IEs =
        case Checksum of
            abort -> #'ReleaseIEs'{cause = other};
            _ -> #'ReleaseIEs'{cause = other, redirect = {eutra, 1200 + Checksum rem 750}}
        end,
    dedicated({connectionRelease, #'ConnectionRelease'{transaction = Transaction, form = {r8, IEs}}}).
