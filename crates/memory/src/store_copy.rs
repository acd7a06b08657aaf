//! Moving a whole store to another, between back ends or within one.

use std::collections::BTreeMap;

use moorline_sql::Table;
use moorline_store::{Deadline, Org, SCHEMA, Store, Tx};

use crate::{Code, Error, Result, quote};

/// Each back end packs vectors for searching in its own way, so this is built anew.
const DERIVED: &str = "index_blocks";
/// What a server writes by merely starting, and so may be overwritten without asking.
const BOOKKEEPING: &[&str] = &["index_state", "marks"];

/// Copies every organisation, each from one snapshot and in one transaction that commits only if
/// the counts agree. Gives the rows of each table.
pub fn copy_store(
    from: &Store,
    to: &Store,
    replace: bool,
    progress: &dyn Fn(u64, u64),
) -> Result<BTreeMap<String, u64>> {
    let (mut tables, patient) = (SCHEMA.tables()?, Deadline::none());
    tables.retain(|table| table.name != DERIVED);
    if !crate::episodes::can_hold(to) {
        crate::episodes::leave_out(&mut tables);
    }
    let mut organisations = from.db.organisations(&tables, &patient)?;
    // Tokens go last, so that none admits anyone to an organisation that is not there yet.
    organisations.reverse();
    let mut total = 0;
    for org in &organisations {
        to.db.read(org, &patient, |tx| refuse_occupied(tx, &tables, replace))?;
        total += from.db.read(org, &patient, |tx| {
            tables.iter().map(|it| it.count(tx)).sum::<Result<u64, _>>()
        })?;
    }

    let (mut copied, mut done) = (BTreeMap::new(), 0);
    for org in &organisations {
        let mut copy = |source: &Tx<'_>, target: &Tx<'_>| {
            refuse_occupied(target, &tables, replace)?;
            for table in &tables {
                table.clear(target)?;
                table.copy(source, target, |rows| {
                    done += rows;
                    progress(done, total);
                })?;
                let (wanted, found) = (table.count(source)?, table.count(target)?);
                if wanted != found {
                    let message = format!("{found} of the {wanted} rows of {} arrived", table.name);
                    return Err(Error::new(Code::Internal, message));
                }
                *copied.entry(table.name.clone()).or_default() += found;
            }
            Ok(to.index.repack_vectors(target)?)
        };
        // The source's snapshot begins last, so that it never idles while the target is awaited.
        to.db.write(org, &patient, |target| {
            from.db.read(org, &patient, |source| copy(source, target))
        })?;
        to.index.build_hnsw(org)?;
    }
    Ok(copied)
}

fn refuse_occupied(tx: &Tx<'_>, tables: &[Table], replace: bool) -> Result<()> {
    for table in
        tables.iter().filter(|table| !replace && !BOOKKEEPING.contains(&table.name.as_str()))
    {
        if table.count(tx)? > 0 {
            let owner = match tx.org() {
                directory if *directory == Org::directory() => "its own".to_owned(),
                org => format!("the organisation {}", quote(org.as_str())),
            };
            let hint = "Copy into an empty store, or erase what it holds with --replace. To merge, export and import.";
            return Err(Error::new(
                Code::Conflict,
                format!("the target already holds {} of {owner}", table.name),
            )
            .with_hint(hint));
        }
    }
    Ok(())
}
