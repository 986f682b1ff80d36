//! Puts a module's functions in the order of their names, and drops the names.
//!
//! The copies of a generic function then stand side by side, where gzip finds what they share.

use std::collections::HashMap;
use std::convert::Infallible;
use std::error::Error;

use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{KnownCustom, Name, Parser, Payload, TypeRef};

type Outcome<T = ()> = Result<T, reencode::Error>;

struct Reorder {
    imported: u32,
    /// The old index of each function that has a body, in the new order.
    order: Vec<u32>,
    new_indices: HashMap<u32, u32>,
}

pub fn by_name(wasm: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let (mut imported, mut defined, mut names) = (0, 0, HashMap::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    imported += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::FunctionSection(functions) => defined = functions.count(),
            Payload::CustomSection(section) => {
                if let KnownCustom::Name(mut parts) = section.as_known()
                    && let Some(Ok(Name::Function(map))) =
                        parts.find(|it| matches!(it, Ok(Name::Function(_))))
                {
                    names.extend(map.into_iter().flatten().map(|it| (it.index, it.name)));
                }
            }
            _ => {}
        }
    }
    let mut order = Vec::from_iter(imported..imported + defined);
    // Without its hash, so that copies keep their order by size.
    order.sort_by_key(|it| {
        names
            .get(it)
            .and_then(|it| it.rsplit_once("::h"))
            .map(|it| it.0)
    });
    let mut module = Module::new();
    Reorder {
        imported,
        new_indices: order.iter().copied().zip(imported..).collect(),
        order,
    }
    .parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

impl Reencode for Reorder {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Outcome<u32> {
        Ok(*self.new_indices.get(&old).unwrap_or(&old))
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: wasmparser::FunctionSectionReader,
    ) -> Outcome {
        let types = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        for old in &self.order {
            functions.function(types[(old - self.imported) as usize]);
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: wasmparser::CodeSectionReader,
    ) -> Outcome {
        let bodies = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        for old in self.order.clone() {
            self.parse_function_body(code, bodies[(old - self.imported) as usize].clone())?;
        }
        Ok(())
    }

    fn parse_custom_section(
        &mut self,
        _: &mut Module,
        _: wasmparser::CustomSectionReader,
    ) -> Outcome {
        Ok(())
    }
}
