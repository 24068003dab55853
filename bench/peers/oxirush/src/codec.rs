//! Decodes and encodes any message, as the crate's macros do for one that they are told the type of.
//!
//! `extract_ngap_ies!` and `build_ngap!` are the crate's fastest ways, and this calls what they expand to.
//! Its documented ways for any message take a vector of the IEs, and to encode one for each IE.

use std::hint::black_box;

use oxirush_ngap::aper::protocol::{__Entry, __Message, Ie, Source};
use oxirush_ngap::ngap::{
    Criticality, ErrorIndication, InitiatingMessage, NGAPPDU, ProcedureCode, SuccessfulOutcome, UnsuccessfulOutcome,
};
use oxirush_ngap::{Encode, Ngap, ie};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Takes the values of a message's IEs as they are decoded.
trait Sink<'a> {
    fn take<T: Encode + 'a>(&mut self, value: T);
}

macro_rules! known_ies {
    ($($name:ident)*) => {
        #[inline]
        fn decode_ie<'a>(entry: &__Entry<'a, Ngap>, sink: &mut impl Sink<'a>) -> Result<()> {
            match entry.id() {
                $(<ie::$name as Ie>::ID => sink.take(entry.decode::<ie::$name>("a message")?),)*
                id => return Err(format!("add IE {id} to known_ies in peers/oxirush").into()),
            }
            Ok(())
        }
    };
}

// Those that the corpus's messages have.
known_ies! {
    AllowedNSSAI AMFName AMF_UE_NGAP_ID Cause DefaultPagingDRX DirectForwardingPathAvailability FiveG_S_TMSI
    GlobalRANNodeID GUAMI HandoverType MaskedIMEISV MobilityRestrictionList NAS_PDU NASSecurityParametersFromNGRAN
    PDUSessionResourceAdmittedList PDUSessionResourceHandoverList PDUSessionResourceListCxtRelCpl
    PDUSessionResourceListHORqd PDUSessionResourceModifyListModReq PDUSessionResourceModifyListModRes
    PDUSessionResourceReleasedListPSFail PDUSessionResourceReleasedListRelRes PDUSessionResourceSetupListCxtReq
    PDUSessionResourceSetupListCxtRes PDUSessionResourceSetupListHOReq PDUSessionResourceSetupListSUReq
    PDUSessionResourceSetupListSURes PDUSessionResourceToBeSwitchedDLList PDUSessionResourceSwitchedList
    PDUSessionResourceToReleaseListRelCmd PLMNSupportList RANNodeName RANStatusTransfer_TransparentContainer
    RAN_UE_NGAP_ID RelativeAMFCapacity ResetType RRCEstablishmentCause SecurityContext SecurityKey ServedGUAMIList
    SourceAMF_UE_NGAP_ID SourceToTarget_TransparentContainer SupportedTAList TAIListForPaging TargetID
    TargetToSource_TransparentContainer UEAggregateMaximumBitRate UE_associatedLogicalNG_connectionList
    UEContextRequest UE_NGAP_IDs UEPagingIdentity UERadioCapability UESecurityCapabilities UnavailableGUAMIList
    UserLocationInformation PDUSessionResourceFailedToSetupListCxtFail PDUSessionResourceListCxtRelReq
    W_AGFIdentityInformation
}

fn decode_ies<'a>(pdu: &'a NGAPPDU<'a>, sink: &mut impl Sink<'a>) -> Result<()> {
    let mut walk = Source::__of_pdu(pdu).__walk();
    while let Some(entry) = walk.next() {
        decode_ie(&entry?, sink)?;
    }
    Ok(())
}

struct Discard;

impl<'a> Sink<'a> for Discard {
    #[inline]
    fn take<T: Encode + 'a>(&mut self, value: T) {
        black_box(&value);
    }
}

/// Decodes the PDU and each IE as its type, and frees them. The values borrow from the octets.
pub fn decode(octets: &[u8]) -> Result<()> {
    let pdu = NGAPPDU::decode_borrowed(octets)?;
    decode_ies(&pdu, &mut Discard)
}

/// A message that has been decoded, and is ready to encode.
pub struct Decoded<'a> {
    pdu: &'a NGAPPDU<'a>,
    headers: Vec<Header>,
    values: Vec<Box<WriteIe<'a>>>,
}

type Header = (u16, Criticality);
type WriteIe<'a> = dyn Fn(&mut __Message<Ngap>, Header) + 'a;

impl<'a> Sink<'a> for Decoded<'a> {
    fn take<T: Encode + 'a>(&mut self, value: T) {
        self.values.push(Box::new(move |message, (id, criticality)| message.ie(id, criticality, &value)));
    }
}

impl<'a> Decoded<'a> {
    pub fn new(pdu: &'a NGAPPDU<'a>) -> Result<Self> {
        let headers = pdu.protocol_ies()?.0.iter().map(|ie| (ie.id.0, ie.criticality)).collect();
        let mut decoded = Decoded { pdu, headers, values: Vec::new() };
        decode_ies(pdu, &mut decoded)?;
        Ok(decoded)
    }

    /// Encodes each IE from its value, and then the PDU into a buffer that is used again.
    pub fn encode(&self, buffer: &mut Vec<u8>) -> Result<()> {
        let mut message = __Message::<Ngap>::new();
        for (write, header) in self.values.iter().zip(&self.headers) {
            write(&mut message, *header);
        }
        // The type of message gives only the PDU's header, which is replaced.
        let criticality = self.pdu.criticality();
        let NGAPPDU::initiatingMessage(InitiatingMessage { value, .. }) =
            message.pdu::<ErrorIndication>(criticality)?
        else {
            unreachable!("an error indication is an initiating message")
        };
        let code = ProcedureCode(self.pdu.procedure_code());
        let pdu = match self.pdu {
            NGAPPDU::initiatingMessage(_) => {
                NGAPPDU::initiatingMessage(InitiatingMessage::new(code, criticality, value))
            }
            NGAPPDU::successfulOutcome(_) => {
                NGAPPDU::successfulOutcome(SuccessfulOutcome::new(code, criticality, value))
            }
            _ => NGAPPDU::unsuccessfulOutcome(UnsuccessfulOutcome::new(code, criticality, value)),
        };
        buffer.clear();
        Ok(pdu.encode_into(buffer)?)
    }
}
