#include <plait/Catalog/CustomKernel.h>

using namespace plait::model;
