//! Makes an overflow in SQL an error. DataFusion lets integer arithmetic and all sums wrap around.
//!
//! Arithmetic goes to Arrow's checked kernels. A sum is worked out in a wider type, and then cast back to its own.

use std::sync::Arc;

use datafusion::arrow::compute::kernels::numeric;
use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{DFSchema, Result, TableReference};
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::utils::merge_schema;
use datafusion::logical_expr::{
    BinaryExpr, ColumnarValue, ExprSchemable, LogicalPlan, Operator, Projection, ReturnFieldArgs,
    ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility, cast,
};
use datafusion::optimizer::AnalyzerRule;
use datafusion::physical_expr_common::datum;
use datafusion::prelude::Expr;

/// Holds any integer of 64 bits.
const WHOLE: DataType = DataType::Decimal128(20, 0);
/// A sum has ten digits more than its terms, up to 38.
const MOST_SAFE_DIGITS: u8 = 28;

#[derive(Debug)]
pub(super) struct RefuseOverflow;

impl AnalyzerRule for RefuseOverflow {
    fn name(&self) -> &str {
        "refuse_overflow"
    }

    fn analyze(&self, plan: LogicalPlan, _: &ConfigOptions) -> Result<LogicalPlan> {
        Ok(plan.transform_up_with_subqueries(guard)?.data)
    }
}

fn guard(plan: LogicalPlan) -> Result<Transformed<LogicalPlan>> {
    let (inputs, wanted) = (merge_schema(&plan.inputs()), Arc::clone(plan.schema()));
    let (names, has_sums) =
        (NamePreserver::new(&plan), matches!(plan, LogicalPlan::Aggregate(_) | LogicalPlan::Window(_)));
    let widened = plan.map_expressions(|whole| {
        let name = names.save(&whole);
        Ok(whole.transform_up(|part| Ok(widen(part, &inputs)))?.update_data(|whole| name.restore(whole)))
    })?;
    if !(has_sums && widened.transformed) {
        return Ok(widened);
    }
    // No cast can stand around a sum in its own step, so the next step has it.
    let plan = widened.data.recompute_schema()?;
    let narrow = |(table, field): (Option<&TableReference>, &FieldRef)| {
        let column = Expr::from((table, field));
        if column.get_type(plan.schema())? == *field.data_type() {
            return Ok(column);
        }
        Ok(cast(column, field.data_type().clone()).alias_qualified(table.cloned(), field.name()))
    };
    let columns = wanted.iter().map(narrow).collect::<Result<_>>()?;
    Ok(Transformed::yes(LogicalPlan::Projection(Projection::try_new(columns, Arc::new(plan))?)))
}

fn widen(mut part: Expr, inputs: &DFSchema) -> Transformed<Expr> {
    let (name, terms) = match &mut part {
        Expr::BinaryExpr(BinaryExpr {
            left,
            op: op @ (Operator::Plus | Operator::Minus | Operator::Multiply),
            right,
        }) if [&**left, &**right]
            .iter()
            .all(|side| side.get_type(inputs).is_ok_and(|it| it.is_integer())) =>
        {
            let checked = Checked { operator: *op, signature: Signature::any(2, Volatility::Immutable) };
            let sides = [left, right].map(|side| std::mem::take(&mut **side));
            return Transformed::yes(ScalarUDF::new_from_impl(checked).call(sides.into()));
        }
        Expr::AggregateFunction(call) => (call.func.name(), &mut call.params.args),
        Expr::WindowFunction(call) => (call.fun.name(), &mut call.params.args),
        _ => return Transformed::no(part),
    };
    let ("sum" | "avg", [term]) = (name, terms.as_mut_slice()) else { return Transformed::no(part) };
    let wider = match term.get_type(inputs) {
        Ok(kind) if kind.is_integer() => WHOLE,
        Ok(DataType::Decimal128(digits, scale)) if digits > MOST_SAFE_DIGITS => {
            DataType::Decimal256(digits, scale)
        }
        _ => return Transformed::no(part),
    };
    *term = cast(std::mem::take(term), wider);
    Transformed::yes(part)
}

/// A function, because DataFusion's time doubles with each cast that stands inside another.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Checked {
    operator: Operator,
    signature: Signature,
}

impl ScalarUDFImpl for Checked {
    fn name(&self) -> &str {
        match self.operator {
            Operator::Plus => "checked_add",
            Operator::Minus => "checked_subtract",
            _ => "checked_multiply",
        }
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, sides: &[DataType]) -> Result<DataType> {
        Ok(sides[0].clone())
    }

    fn return_field_from_args(&self, call: ReturnFieldArgs) -> Result<FieldRef> {
        let (sides, name) = (call.arg_fields, self.name());
        Ok(Field::new(name, sides[0].data_type().clone(), sides.iter().any(|side| side.is_nullable())).into())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let kernel = match self.operator {
            Operator::Plus => numeric::add,
            Operator::Minus => numeric::sub,
            _ => numeric::mul,
        };
        datum::apply(&call.args[0], &call.args[1], kernel)
    }
}
